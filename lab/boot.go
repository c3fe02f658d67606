//go:build lab

package lab

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"net/rpc"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"sapwood/internal/base/testenv"
)

var keep = flag.String("keep", "", "keep each guest's console, commands, evidence and reports under this `directory`")

// Guest is a running VM. It ends with the test that booted it.
type Guest struct {
	vm      VM
	scratch string // disks, and the files laid over the image
	outputs string
	agent   *rpc.Client
	monitor *monitor
}

// Boot starts a guest with this checkout's sapwood on its PATH.
func Boot(t testing.TB, vm VM) *Guest {
	t.Helper()
	disks := vm.Disks
	vm.Name, vm.Disks = cmp.Or(vm.Name, "dbhost"), nil
	g := &Guest{vm: vm, scratch: t.TempDir(), outputs: t.TempDir()}
	if *keep != "" {
		g.outputs = filepath.Join(*keep, t.Name())
		must(t, os.RemoveAll(g.outputs))
		must(t, os.MkdirAll(g.outputs, 0o755))
	}
	qemu := testenv.Program(t, "qemu-system-x86_64")
	image := image(t)

	files := filepath.Join(g.scratch, "files")
	must(t, os.CopyFS(files, os.DirFS(testenv.Repository("lab", "guest"))))
	compile(t, filepath.Join(files, "lab", "agent"), "-tags=lab", "./lab/agent")
	compile(t, filepath.Join(files, "usr", "local", "bin", "sapwood"), "./cmd/sapwood")

	g.start(t, exec.Command(qemu, slices.Concat(g.machine(image, files), vm.ec2Machine(), g.localDisks(t, image))...))
	g.addThrottle(t, cachedPath)
	g.addThrottle(t, uncachedPath)
	g.publish(t) // waits for the boot, whose own scan would find the disks in any order
	if vm.TempDisk {
		g.addTempDisk(t)
	}
	g.Attach(t, disks...)
	return g
}

// addTempDisk comes after the boot, which probes disks side by side and needs the OS disk to become sda.
func (g *Guest) addTempDisk(t testing.TB) {
	t.Helper()
	g.monitor.execute(t, "device_add", object{"driver": "scsi-hd", "bus": "local.0", "scsi-id": 0, "lun": 1, "drive": "local1", "vendor": "Msft", "product": "Virtual Disk"})
	g.Run(t, "sh", "-c", "until [ -b /dev/disk/azure/resource ]; do sleep 0.1; done")
}

// linked holds each program by its arguments, since linking takes seconds for every guest.
var linked sync.Map

func compile(t testing.TB, output string, args ...string) {
	t.Helper()
	key := strings.Join(args, " ")
	if program, ok := linked.Load(key); ok {
		must(t, os.MkdirAll(filepath.Dir(output), 0o755))
		must(t, os.WriteFile(output, program.([]byte), 0o755))
		return
	}
	cmd := exec.Command("go", append([]string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output}, args...)...)
	cmd.Dir = testenv.Repository()
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH=amd64")
	if messages, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go build %s: %v\n%s", key, err, messages)
	}
	program, err := os.ReadFile(output)
	must(t, err)
	linked.Store(key, program)
}

// machine gives the guest no network card, so nothing in it can reach out.
func (g *Guest) machine(image, files string) []string {
	return []string{
		"-accel", "tcg", "-m", "1536", "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot",
		"-kernel", filepath.Join(image, "vmlinux"), "-initrd", filepath.Join(image, "initrd"),
		// With fixed addresses, QEMU need not translate a program anew each time it starts.
		"-append", "console=ttyS0 quiet panic=-1 no_timer_check mitigations=off cryptomgr.notests init_on_alloc=0 norandmaps hostname=" + g.vm.Name,
		"-serial", "file:" + filepath.Join(g.outputs, "console.log"),
		// The guest's udev rules know these two slots.
		"-device", "virtio-scsi-pci,id=local,addr=4",
		"-device", "virtio-scsi-pci,id=data,addr=5,hotplug=off",
		"-device", "virtio-rng-pci",
		"-virtfs", "local,mount_tag=files,security_model=none,readonly=on,path=" + files,
		"-device", "virtio-serial-pci",
		"-chardev", "socket,id=agent,fd=3", "-device", "virtserialport,chardev=agent,name=agent",
		"-chardev", "socket,id=monitor,fd=4", "-mon", "chardev=monitor,mode=control",
	}
}

// localDisks puts the OS disk, temp disk and DVD where a generation 2 VM has them.
func (g *Guest) localDisks(t testing.TB, image string) []string {
	t.Helper()
	var args []string
	offer := func(lun int, drive string) {
		args = append(args, "-drive", fmt.Sprintf("if=none,id=local%d,format=raw,cache=unsafe,%s", lun, drive))
	}
	add := func(lun int, device, drive string) {
		offer(lun, drive)
		args = append(args, "-device", fmt.Sprintf("%s,bus=local.0,scsi-id=0,lun=%d,drive=local%[2]d,vendor=Msft", device, lun))
	}
	add(0, "scsi-hd,product=Virtual Disk", "snapshot=on,file="+filepath.Join(image, "os.raw"))
	if g.vm.TempDisk {
		offer(1, "file="+g.sparse(t, "temp", 128<<30))
	}
	if g.vm.DVD {
		add(2, "scsi-cd,product=Virtual DVD-ROM", "readonly=on,file="+g.sparse(t, "dvd", 1<<20))
	}
	return args
}

// start runs QEMU and connects to its monitor and to the guest's agent.
func (g *Guest) start(t testing.TB, qemu *exec.Cmd) {
	t.Helper()
	console, err := os.OpenFile(filepath.Join(g.outputs, "qemu.log"), os.O_CREATE|os.O_WRONLY, 0o644)
	must(t, err)
	defer console.Close()
	qemu.Stdout, qemu.Stderr = console, console
	qemu.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // a test's timeout skips Cleanup
	agent, monitor := connect(t, qemu), connect(t, qemu)
	must(t, qemu.Start())
	for _, theirs := range qemu.ExtraFiles {
		theirs.Close()
	}
	t.Cleanup(func() {
		_ = qemu.Process.Kill() // it fails only if QEMU has ended already
		_ = qemu.Wait()
		if t.Failed() {
			t.Log(g.tail("qemu.log") + g.tail("console.log"))
		}
	})
	g.agent = rpc.NewClient(agent)
	g.monitor = newMonitor(t, monitor)
}

// connect passes one end of a socket pair as the command's next descriptor.
func connect(t testing.TB, cmd *exec.Cmd) io.ReadWriteCloser {
	t.Helper()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC|syscall.SOCK_NONBLOCK, 0)
	must(t, err)
	cmd.ExtraFiles = append(cmd.ExtraFiles, os.NewFile(uintptr(pair[0]), "theirs"))
	ours := os.NewFile(uintptr(pair[1]), "ours")
	t.Cleanup(func() { ours.Close() })
	return ours
}

func (g *Guest) tail(name string) string {
	text, err := os.ReadFile(filepath.Join(g.outputs, name))
	if err != nil {
		return err.Error() + "\n"
	}
	return fmt.Sprintf("%s ends:\n%s", name, text[max(0, len(text)-1500):])
}
