package collect_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/collect/collecttest"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

// volumesOf gives each mount with its directories' roles and SIDs.
func volumesOf(host *stack.Host) []string {
	var lines []string
	for _, volume := range host.Volumes {
		var words []string
		for _, directory := range volume.Directories {
			words = append(words, strings.TrimSuffix(string(directory.Role)+":"+directory.SID, ":"))
		}
		if len(words) == 0 {
			words = append(words, string(volume.Role()))
		}
		slices.Sort(words)
		lines = append(lines, volume.Mount+" "+strings.Join(slices.Compact(words), " "))
	}
	return lines
}

// withMounts is a VM with a disk for each mount.
func withMounts(targets ...string) *collecttest.Machine {
	var disks []string
	for i := range targets {
		disks = append(disks, fmt.Sprintf("sd%c", 'b'+i))
	}
	m := collecttest.AzureVM(disks...)
	for i, target := range targets {
		m.Mount(target, disks[i])
	}
	return m
}

func TestRoles(t *testing.T) {
	for _, c := range []struct {
		name, mounts, files string
		links               map[string]string
		roles               roles
		want, gaps          []string
	}{
		{
			name: "ASE, with sapdata without a number", mounts: "/sybase/AS1 /sybase/AS1/sapdata /sybase/AS1/saplog_1 /sybase/AS1/repdata_1",
			files: "/sybase/AS1/sybsystem/master.dat /sybase/AS1/saptemp/t.dat /sybase/tmp/x",
			want: []string{"/ os", "/sybase/AS1 ase-home:AS1 ase-system:AS1 ase-temp:AS1", "/sybase/AS1/repdata_1 ase-queue:AS1",
				"/sybase/AS1/sapdata ase-data:AS1", "/sybase/AS1/saplog_1 ase-log:AS1"},
		},
		{
			name: "no SID, and one in lower case", mounts: "/sybase/sapdata_1 /oracle/or1/sapdata1",
			want: []string{"/ oracle-home:OR1", "/oracle/or1/sapdata1 oracle-data:OR1", "/sybase/sapdata_1 ase-data"},
		},
		{
			name: "links at every level", mounts: "/app /fast /slow", files: "/fast/log/l.dat /slow/d.dat",
			links: map[string]string{
				"/sybase": "app/syb", "/app/syb/AS1/saplog_1": "../../../quick/log", "/quick": "/fast",
				"/app/syb/AS1/sapdata_1/d.dat": "/slow/d.dat", "/app/syb/AS1/sapdata_2": "/nowhere",
			},
			want: []string{"/ os", "/app ase-home:AS1", "/fast ase-log:AS1", "/slow ase-data:AS1"},
		},
		{
			name: "links in a loop and back up", mounts: "/sybase/AS1 " + sapdata + " /sybase/AS1/saplog_1", files: sapdata + "/d.dat",
			links: map[string]string{sapdata + "/up": "..", sapdata + "/self": ".", "/sybase/AS1/sapdata_2": "sapdata_2"},
			want:  []string{"/ os", "/sybase/AS1 ase-home:AS1", sapdata + " ase-data:AS1", "/sybase/AS1/saplog_1 ase-log:AS1"},
			gaps:  []string{"/sybase/AS1/sapdata_2 may be missing here, since its symbolic links form a loop"},
		},
		{
			name: "HANA partitions of two SIDs", files: "/hana/data/HN1/nameserver.lck /hana/log/HN2/mnt00001/hdb00001/seg.dat /hana/shared/HN1/x /usr/sap/HN1/x",
			mounts: "/hana/data/HN1/mnt00001 /hana/data/HN2 /hana/log/HN1/mnt00001 /hana/shared /usr/sap /hana/backup/log",
			want: []string{"/ hana-log:HN2", "/hana/backup/log hana-backup", "/hana/data/HN1/mnt00001 hana-data:HN1", "/hana/data/HN2 hana-data:HN2",
				"/hana/log/HN1/mnt00001 hana-log:HN1", "/hana/shared hana-shared:HN1", "/usr/sap hana-home:HN1"},
		},
		{
			name: "one /hana", mounts: "/hana", files: "/hana/data/HN1/mnt00001/x /hana/log/HN1/mnt00001/x /hana/shared/x",
			want: []string{"/ os", "/hana hana-data:HN1 hana-log:HN1 hana-shared:HN1"},
		},
		{
			name: "Oracle", mounts: "/oracle /oracle/OR1/origlogA /oracle/OR1/oraarch", files: "/oracle/OR1/mirrlogB/x /oracle/client/x /oracle/OR2/sapdata4/sr3_1/x",
			want: []string{"/ os", "/oracle oracle-data:OR2 oracle-home:OR1 oracle-home:OR2 oracle-log:OR1",
				"/oracle/OR1/oraarch oracle-archive:OR1", "/oracle/OR1/origlogA oracle-log:OR1"},
		},
		{
			name: "configured, one within another", mounts: "/db /db/log", roles: roles{"/db": "ase-data", "/db/log": "ase-log", "/gone": "ase-temp"},
			want: []string{"/ os", "/db ase-data", "/db/log ase-log"}, gaps: []string{"gives /gone a role, but it does not exist"},
		},
		{
			name: "configured above its mounts", mounts: "/hana/log/HN1/mnt00001 /db/data/1 /db/data/2", roles: roles{"/hana/log": "hana-log", "/db/data": "ase-data"},
			want: []string{"/ os", "/db/data/1 ase-data", "/db/data/2 ase-data", "/hana/log/HN1/mnt00001 hana-log:HN1"},
		},
		{
			name: "configured against the name", mounts: "/sybase " + sapdata + " /sybase/AS1/sapdata_2 /sybase/OLD/saplog_1 /sybase/AS2/saplog_1",
			roles: roles{"/sybase/AS1": "ase-home", "/sybase/AS1/sapdata_2": "ase-log", "/sybase/OLD": "other"},
			want: []string{"/ os", "/sybase ase-home:AS1 ase-home:AS2", sapdata + " ase-data:AS1", "/sybase/AS1/sapdata_2 ase-log:AS1",
				"/sybase/AS2/saplog_1 ase-log:AS2", "/sybase/OLD/saplog_1 other"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := withMounts(strings.Fields(c.mounts)...)
			m.Files(strings.Fields(c.files)...)
			for name, target := range c.links {
				m.Link(name, target)
			}
			host := hostOf(t, m, c.roles)
			collecttest.Expect(t, volumesOf(host), c.want...)
			collecttest.ExpectGaps(t, host, c.gaps...)
		})
	}
}

func TestHiddenMountHoldsNothing(t *testing.T) {
	m := withMounts(sapdata, "/sybase/AS1")
	delete(m.Nodes, sapdata)
	collecttest.Expect(t, volumesOf(hostOf(t, m, nil)), "/ os", "/sybase/AS1 ase-home:AS1")
}

func TestRolesConfiguredAfterCollecting(t *testing.T) {
	m := withMounts("/db/log", "/db/data/1")
	m.Files("/db/log/ase/x", "/opt/tempdb/x")
	hostOf(t, m, nil)
	host := app.Joiner.Host(collect.Linux(m.Evidence, collect.Options{
		Vendors: app.Collectors, Roles: roles{"/db/log/ase": "ase-log", "/db/data": "ase-data", "/opt/tempdb": "ase-temp"},
	}))
	collecttest.Expect(t, volumesOf(host), "/ os", "/db/data/1 ase-data", "/db/log ase-log")
	collecttest.ExpectGaps(t, host, "collect again with the same sapwood.yaml", "the evidence does not hold it")
}

func TestEmptyMountPointAndBindMount(t *testing.T) {
	m := withMounts("/big")
	m.MountAs(sapdata, m.Numbers["sdb"], "/as1", "xfs /dev/sdb")
	m.Files(sapdata + "/d.dat")
	m.Node("/sybase/AS1/saplog_1", "dir")
	host := hostOf(t, m, nil)
	collecttest.Expect(t, []string{host.Volume(sapdata).BindSource, host.Volume("/big").BindSource, layoutOf(host)}, "/big/as1", "", "1x0 sdb")
	if log, data := host.Volume("/").Directories[1], host.Volume(sapdata).Directories[0]; !log.Empty || data.Empty {
		t.Errorf("want only the first empty: %+v, %+v", log, data)
	}
	if usage := host.Volume(sapdata).Usage; !usage.Known || usage.Value.Share() != 0.75 {
		t.Errorf("got %+v", usage)
	}
}

func TestClosedDirectories(t *testing.T) {
	m := withMounts("/sybase/AS1", sapdata, "/hana/data/HN1/mnt00001", "/fast")
	m.Link("/hana/log", "/fast/hana/log")
	for _, dir := range []string{"/sybase/AS1", "/hana/data/HN1", "/fast"} {
		m.Closed[dir] = probe.Denied
	}
	host := hostOf(t, m, nil)
	collecttest.Expect(t, volumesOf(host), "/ os", "/fast hana-log:HN1", "/hana/data/HN1/mnt00001 hana-data:HN1",
		"/sybase/AS1 ase-home:AS1", sapdata+" ase-data:AS1")
	collecttest.ExpectGaps(t, host, "/sybase/AS1, /hana/data/HN1, /hana/log may be missing here, since it needs root")
}

func TestHungNFSIsAskedOnce(t *testing.T) {
	m := collecttest.AzureVM()
	m.MountOther("/hana/shared", "nfs4 10.0.0.4:/shared")
	m.MountOther("/mnt/a", "nfs4 10.0.0.4:/HN1-log-mnt00001")
	m.Closed["/hana/shared"] = probe.TimedOut
	host := hostOf(t, m, nil)
	collecttest.Expect(t, volumesOf(host), "/ os", "/hana/shared hana-shared:HN1", "/mnt/a hana-log:HN1")
	collecttest.ExpectGaps(t, host, "/hana/shared did not answer in time")
	collecttest.Expect(t, touched(m, "/hana/shared"), "entries /hana/shared")
}

func TestAutomountsStayAsleep(t *testing.T) {
	m := withMounts(sapdata)
	m.MountOther("/sybase/AS1/saplog_1", "autofs systemd-1")
	m.MountOther("/sybase/AS2", "autofs /etc/auto.direct")
	m.MountOther("/net", "autofs -hosts")
	m.Link("/sybase/AS1/backup", "/net/filer/dumps")
	m.Set(probe.Fstab, "/etc/fstab", "filer:/x /sybase/AS2/saplog_1 nfs defaults")
	host := hostOf(t, m, roles{"/sybase/AS1/saplog_1": "ase-log"})
	collecttest.Expect(t, volumesOf(host), "/ ase-home:AS1", sapdata+" ase-data:AS1")
	collecttest.ExpectGaps(t, host, "/sybase/AS1/backup, /sybase/AS1/saplog_1, /sybase/AS2 may be missing here, since it is an automount")
	collecttest.Expect(t, slices.Concat(touched(m, "/sybase/AS1/saplog_1"), touched(m, "/sybase/AS2"), touched(m, "/net")))
}

// touched lists the probes that went to a directory or below.
func touched(m *collecttest.Machine, dir string) []string {
	var probes []string
	for id, replies := range m.Evidence.Probes {
		for argument := range replies {
			if stack.Within(argument, dir) {
				probes = append(probes, string(id)+" "+argument)
			}
		}
	}
	return probes
}

func TestSAPsMountPointsNameNoDatabase(t *testing.T) {
	m := withMounts("/db/CRP/sapdata1", "/db/LCP/saplog", "/srv/data", "/srv/log", "/srv/shared")
	collecttest.Expect(t, volumesOf(hostOf(t, m, nil)), "/ os", "/db/CRP/sapdata1 data", "/db/LCP/saplog log",
		"/srv/data other", "/srv/log other", "/srv/shared other")
}
