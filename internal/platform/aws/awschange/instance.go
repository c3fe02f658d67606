package awschange

import (
	"errors"
	"fmt"
	"slices"

	"sapwood/internal/base/prose"
	"sapwood/internal/judge/limits"
	"sapwood/internal/model/change"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
	"sapwood/internal/platform/aws/awsfix"
	"sapwood/internal/platform/aws/catalog"
	"sapwood/internal/platform/aws/ec2"
)

// whileStopped is the work of one action that needs the instance stopped, and of the one that undoes it.
func whileStopped(host *stack.Host, forth, back fix.Step) change.Work {
	on := awsfix.On{VM: host.VM}
	work := change.Work{
		Power: &change.Power{Off: []fix.Action{awsfix.Power{On: on}}, On: []fix.Action{awsfix.Power{On: on, Start: true}}, StillOff: []fix.Action{awsfix.ExpectStopped{On: on}}},
		Notes: []string{"A stopped instance gives up its server, and any public address that is not an Elastic IP. Only a capacity reservation ensures that it can start again."},
	}
	work.Confirm = []fix.Step{fix.Do("Confirm that the instance can be stopped and kept.", awsfix.ExpectStoppable{On: on})}
	work.Offline, work.Back.Offline = []fix.Step{forth}, []fix.Step{back}
	if host.VM.Deallocated {
		return work
	}
	if slices.ContainsFunc(host.Disks, func(disk stack.Disk) bool { return disk.Kind == stack.TempDisk }) || !host.Inside && hasStore(host.VM.Size.Value) {
		work.Confirm = append(work.Confirm, fix.ByHand("The stop wipes the instance store. See that nothing on it is needed, that its lines in fstab have nofail, "+
			"and that any temporary space or swap on it is made anew before the database starts."))
	}
	return work
}

func hasStore(name string) bool {
	size, _ := catalog.Embedded().Instance(name)
	return size.InstanceStore
}

// Optimize makes the instance EBS-optimized.
func Optimize(m *limits.Model) *change.Change {
	const text = "Make the instance EBS-optimized."
	return change.New(change.Target{Kind: change.OfMachine, Name: "EBS-optimized"}, text, change.Machine, func() change.Work {
		on := awsfix.On{VM: m.Host.VM}
		work := whileStopped(m.Host, fix.Do(text, awsfix.Optimize{On: on, Enabled: true}), fix.Do("Switch EBS optimization off again.", awsfix.Optimize{On: on}))
		work.Notes = append(work.Notes, "On this type, EBS optimization has an hourly fee, which is not in the bill.")
		work.Apply = func(host *stack.Host) {
			own := *ec2.Of(host.VM)
			own.EBSOptimized, host.VM.Own = change.Will(true), &own
		}
		return work
	})
}

// Retyped models the host on another type.
func Retyped(m *limits.Model, size catalog.Instance) *limits.Model {
	host := change.Copy(m.Host)
	setType(host, size)
	return m.For(host)
}

func setType(host *stack.Host, size catalog.Instance) {
	for view := host; view != nil; view = view.Outside {
		if view.VM.Size = change.Will(size.Name); !size.InstanceStore {
			view.Volumes = slices.DeleteFunc(view.Volumes, func(volume stack.Volume) bool { return view.Lies(&volume, stack.TempDisk) })
			view.Disks = slices.DeleteFunc(view.Disks, func(disk stack.Disk) bool { return disk.Kind == stack.TempDisk })
		}
	}
}

// Retype gives the instance another type.
func Retype(m *limits.Model, size catalog.Instance) *change.Change {
	on, was := awsfix.On{VM: m.Host.VM}, m.Host.VM.Size.Value
	text := "Change the instance type from " + was + " to " + size.Name
	less := ""
	if now := catalog.Of(m).Size.Value; size.Memory < now.Memory || size.VCPUs < now.VCPUs {
		less = fmt.Sprintf("%d vCPUs and %s, in place of %d and %s", size.VCPUs, size.Memory, now.VCPUs, now.Memory)
	}
	return &change.Change{Target: change.Target{Kind: change.OfSize}, Text: prose.Join(", which has ", text, less) + ".", Outage: change.Machine, Plan: func() (change.Work, error) {
		work := whileStopped(m.Host, fix.Do(text+".", awsfix.Retype{On: on, Type: size.Name}), fix.Do("Change the type to "+was+" again.", awsfix.Retype{On: on, Type: was}))
		work.Confirm = append(work.Confirm, fix.Do("Confirm that it is still "+was+", and that its zone offers "+size.Name+".", awsfix.ExpectType{On: on}, awsfix.ExpectOffered{On: on, Type: size.Name}))
		work.Notes = append(work.Notes, text+": "+limits.SizePriceText(m.Host.VM, catalog.More(catalog.InstancePrice(size.Name), catalog.InstancePrice(was)))+".")
		if less != "" {
			work.Confirm = append(work.Confirm, fix.ByHand("See that the database's settings fit "+less+"."))
		}
		work.Lowers, work.Apply = limits.Losses(limits.Lowered(m, Retyped(m, size))), func(host *stack.Host) { setType(host, size) }
		for _, volume := range m.Host.DatabaseVolumes() {
			if m.Host.Lies(volume, stack.TempDisk) && (!size.InstanceStore || volume == change.Wiped(m.Host)) {
				return work, errors.New(volume.Mount + " lies on instance store, which the change wipes: first move it to EBS, as sapwood check says")
			}
		}
		return work, nil
	}}
}
