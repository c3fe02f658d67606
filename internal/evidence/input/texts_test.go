package input_test

// A small text of each kind, for the tests that go through all kinds.
const (
	fioNormal = `scan: (g=0): rw=randread, bs=(R) 16.0KiB-16.0KiB, (W) 16.0KiB-16.0KiB, (T) 16.0KiB-16.0KiB, ioengine=libaio, iodepth=64
fio-3.33
scan: (groupid=0, jobs=1): err= 0: pid=7: Fri Dec 25 20:25:16 2026
  read: IOPS=4600, BW=71.9MiB/s (75.4MB/s)(719MiB/10000msec)
     lat (usec): min=305, max=59005, avg=13900.00, stdev=200.50
    clat percentiles (usec):
     |  1.00th=[  400], 50.00th=[ 1100], 99.00th=[52500]
   bw (  KiB/s): min=73000, max=74000, per=100.00%, avg=73600.00, stdev=102.00, samples=20
  cpu          : usr=2.50%, sys=7.50%, ctx=9900, majf=0, minf=12
  IO depths    : 1=0.1%, 2=0.1%, 4=0.1%, 8=0.1%, 16=0.1%, 32=0.1%, >=64=99.9%
     issued rwts: total=46000,0,0,0 short=0,0,0,0 dropped=0,0,0,0

Run status group 0 (all jobs):
  sdc: ios=46000/0, merge=0/0, ticks=1/1, in_queue=2, util=99.00%
`
	fioJSON = `{
  "jobs": [{"jobname": "scan", "job options": {"rw": "read", "bs": "16k", "iodepth": "64", "filename": "${DIR}/f"},
    "read": {"io_bytes": 753664000, "io_kbytes": 736000, "bw": 73600, "iops": 4600.5, "runtime": 10000, "lat_ns": {"mean": 13900000}}}],
  "timestamp": 1790000000,
  "fio version": "fio-3.33"
}
`
	iostatReport = `Device r/s rkB/s r_await w/s wkB/s w_await aqu-sz %util
sdc 2300.00 18400.00 8.70 0.00 0.00 0.00 20.00 100.00
sdd 2299.00 18392.00 8.70 0.00 0.00 0.00 20.00 100.00

`
	iostatJSONReport = `{"timestamp": "10:00:01", "disk": [{"disk_device": "sdc", "r/s": 2300.0, "rkB/s": 18400.0, "w/s": 0, "wkB/s": 0, "aqu-sz": 20}]}`
	sarRows          = "10:10:00 dev8-32 2300.00 18400.00 0.00 20.00\n10:20:00 dev8-32 2301.00 18408.00 0.00 20.00\n"
	aixDisk          = "hdisk2 9.0 1.0M 90.0 0.0 1.0M 0.0 0.0 0.0 0.0 0 0 90.0 2.0 0.5 9.0 0 0 8.0 0.0 9.0 2.0 1.0 25.0\n"
	lsfsHead         = "Name  Nodename  Mount Pt  VFS  Size  Options  Auto Accounting\n"
	traceLine        = "59B 0.000001 0.100000 JFS2 IO dio demoted: vp = A1, mode = 1\n"
	scriptHead       = "SW1|begin|ase|settings|~\nSW1|section|settings|name,value|~\n"
	azureVM          = `{
  "name": "db",
  "hardwareProfile": {"vmSize": "Standard_E8s_v3"},
  "storageProfile": {"dataDisks": [{"lun": 1, "name": "db-log", "caching": "ReadWrite", "diskSizeGb": 512}]}
}`
)

var runTexts = map[string]string{
	"fio":                            fioNormal,
	"fio as JSON, keys in any order": fioJSON,
	"iostat":                         "$ iostat -xy 1 3\n" + iostatReport + iostatReport + iostatReport,
	"iostat as JSON":                 "{\n  \"sysstat\": {\"hosts\": [{\"statistics\": [\n  " + iostatJSONReport + ",\n  " + iostatJSONReport + "]}]}}\n",
	"sar":                            "10:00:00 DEV tps rkB/s wkB/s aqu-sz\n" + sarRows,
	"AIX iostat":                     "Disks: avgserv\n" + aixDisk,
	"HWCCT": "Output of Results for 4K blocksize\nResults of Overwrite Test\nThroughput Test:\n" +
		"I/O time: 2.5 s (Throughput: 20.5 MB/s)\nLatency: 400 us\n",
	"HCMT": `{
  "Header": {"ID": "D664D001-933D-41DE-A904F304AEB67906"},
  "Measures": [{"InputVector": {"BlockSize": 65536}, "Results": [{"ThroughputIO": 90, "Latency": 2, "IOTime": 3}]}]
}`,
	"watch": `{"format": "sapwood-watch", "version": 1, "devices": [{"name": "sdc"}]}
{"ms": 1000, "counted": {"sdc": [2300, 36800, 20000, 0, 0, 0, 1000, 20000]}}
`,
}

var hostTexts = map[string]string{
	"az vm show": azureVM,
	"Get-AzVM":   "Name : db\nHardwareProfile :\n  VmSize : Standard_E8s_v3\n",
	"script":     scriptHead + "SW1|row|allow sql server async i/o|0|~\nSW1|end|settings|~\n",
	"sp_helpdevice": "device_name  physical_name  description  status cntrltype vdevno vpn_low vpn_high\n" +
		"master  /db/master.dat \n\tspecial, dsync off, directio off, physical disk  3 0 0 0 1023\n(1 row affected)\n",
	"sp_sysmon":    "Disk I/O Management\n  I/Os Delayed by\n    Disk I/O Structures  n/a  n/a  77  n/a\n",
	"sssd.conf":    "[domain/corp]\nenumerate = true\n",
	"global.ini":   "[fileio]\nasync_read_submit = off\n",
	"lsfs":         lsfsHead + "/dev/lv  --  /oracle/AB1/origlogA  jfs2  2048  rw  yes  no\n  (lv size: 2048, block size: 4096, sparse files: yes)\n",
	"trcrpt":       traceLine,
	"wait classes": "WAIT_CLASS  TOTAL_WAITS  PCT_TIME  TIME_WAITED\n----------  -----------  --------  -----------\nCommit  1000  12.5  3000\n",
}
