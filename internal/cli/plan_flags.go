package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/plan/grow"
	"sapwood/internal/plan/hadr"
)

// planFlags are all that "sapwood plan" is asked.
type planFlags struct {
	set *pflag.FlagSet

	database, platform, hadr, emit, zone choice
	vsan                                 vsanPlanFlags
	needs                                plan.Needs
	data, log, queue                     grow.Amount
	place                                plan.Place
	facts                                hadr.Facts
	grow, from, types                    []string
	drRegion, node                       string
	headroom                             float64
	online                               bool
}

// These flags mean something in one mode only.
var (
	hadrFlags    = strings.Fields("dump-mibps load-mibps link-mibps link-latency rpo react dr-link-mibps dr-link-latency dr-rpo dr-region")
	newHostFlags = strings.Fields("hadr temp archive backup growth memory vcpus log-latency disk-types region zone availability-set name resource-group subscription")
	growFlags    = strings.Fields("online node")
)

func (f *planFlags) addTo(flags *pflag.FlagSet) {
	f.set, flags.SortFlags = flags, false
	f.database.allowed = []string{string(stack.ASE), string(stack.HANA), string(stack.Oracle)}
	f.hadr.allowed, f.zone.allowed = []string{"pair", "dr"}, []string{"1", "2", "3", "none"}
	f.emit.allowed = []string{"az", "powershell", "terraform", "host", "sql"}
	size := func(target *units.Bytes, name, usage string) {
		flags.Var(newParsedFlag(target, "SIZE", "", parsePlannedSize), name, usage)
	}
	rate := func(target *units.Rate, prefix, volume string) {
		flags.Var(newParsedFlag(&target.IOPS, "N", "", parsePlannedIOPS), prefix+"iops", "IOPS that the "+volume+" volume sustains")
		flags.Var(newParsedFlag(&target.Throughput, "N", "", parsePlannedMiBps), prefix+"mibps", "MiB/s that the "+volume+" volume sustains")
	}
	link := func(target *hadr.Link, prefix, to, speed, roundTrip, rpo string) {
		flags.Var(newParsedFlag(&target.Speed, "N", speed, parsePlannedSpeed), prefix+"link-mibps", "HADR: MiB/s to the "+to)
		flags.Var(newParsedFlag(&target.RoundTrip, "TIME", roundTrip, parsePlannedTime), prefix+"link-latency", "HADR: round trip to it")
		flags.Var(newParsedFlag(&target.RPO, "TIME", rpo, parsePlannedTime), prefix+"rpo", "HADR: work that it may lose")
	}

	flags.Var(&f.database, "db", "the database")
	flags.StringVar(&f.needs.SID, "sid", "", "its system ID, a `SID` such as AS1")
	f.platform = choice{"azure", []string{"azure", "vsan"}}
	flags.Var(&f.platform, "platform", "where")
	flags.Var(newParsedFlag(&f.data, "SIZE", "", parseAmount), "data", "data volume; with --grow, +SIZE adds")
	flags.Var(newParsedFlag(&f.log, "SIZE", "", parseAmount), "log", "log volume, likewise")
	flags.Var(newParsedFlag(&f.queue, "SIZE", "", parseAmount), "queue", "ASE's replication queue, likewise")
	size(&f.needs.Temp, "temp", "ASE's saptemp volume")
	size(&f.needs.Archive, "archive", "the volume for archived logs")
	size(&f.needs.Backup, "backup", "add a volume for backups")
	flags.Var(newParsedFlag(&f.needs.Growth, "PERCENT", "", parsePercent), "growth", "room for the data to grow")
	size(&f.needs.Memory, "memory", "the VM's least memory")
	flags.IntVar(&f.needs.VCPUs, "vcpus", 0, "at least `N` vCPUs")
	rate(&f.needs.DataRate, "", "data")
	rate(&f.needs.LogRate, "log-", "log")
	flags.Var(newParsedFlag(&f.needs.LogLatency, "TIME", "", parsePlannedTime), "log-latency", "longest write to the log, such as 1ms")
	flags.StringArrayVar(&f.from, "from", nil, "a watch, iostat, sar or AWR `FILE`; repeatable")
	flags.Var(newParsedFlag(&f.headroom, "PERCENT", "30%", parsePercent), "headroom", "added to those rates")
	flags.StringVar(&f.needs.VM, "vm", "", "fix the VM's `SIZE`, such as E16ds_v5")
	flags.StringArrayVar(&f.types, "disk-types", nil, "weigh only this `LIST` of premium,v2,ultra")
	flags.StringVar(&f.place.Region, "region", "westeurope", "Azure `REGION`")
	flags.Var(&f.zone, "zone", "the VM's zone (default 1)")
	flags.StringVar(&f.place.Set, "availability-set", "", "the VM is in the set `NAME`, not in a zone")
	flags.StringVar(&f.place.Name, "name", "", "the VM's `NAME` (default SID-db)")
	flags.StringVar(&f.place.Group, "resource-group", "", "its group's `NAME` (default SID-rg)")
	flags.StringVar(&f.place.Account, "subscription", "", "its subscription's `ID`")
	flags.StringArrayVar(&f.grow, "grow", nil, "grow the host in `EVIDENCE`; once for each node")
	flags.BoolVar(&f.online, "online", false, "with --grow: add disks, and enlarge none")
	flags.StringVar(&f.node, "node", "", "with --grow: the host script for this `NAME`")
	flags.Var(&f.hadr, "hadr", "plan two ASE nodes, or three")
	flags.Var(newParsedFlag(&f.facts.Dump, "N", "", parsePlannedSpeed), "dump-mibps", "HADR: MiB/s of a dump (default up to 200)")
	flags.Var(newParsedFlag(&f.facts.Load, "N", "", parsePlannedSpeed), "load-mibps", "HADR: MiB/s of a load (default up to 150)")
	flags.Var(newParsedFlag(&f.facts.React, "TIME", "1h", parsePlannedTime), "react", "HADR: time to notice and decide")
	link(&f.facts.Companion, "", "companion", "200", "1ms", "0s")
	link(&f.facts.DR, "dr-", "DR node", "100", "20ms", "5m")
	flags.StringVar(&f.drRegion, "dr-region", "", "HADR: the DR node's `REGION`")
	f.vsan.addTo(flags)
	flags.Var(&f.emit, "emit", "print a `SCRIPT`: az, powershell, terraform, host, sql")
}

// refuse complains of the first of the flags that was given.
func (f *planFlags) refuse(names []string, why string) error {
	if i := slices.IndexFunc(names, f.set.Changed); i >= 0 {
		return misuse("--%s %s", names[i], why)
	}
	return nil
}

// checkCombination leaves no flag to be ignored in silence.
func (f *planFlags) checkCombination() error {
	growing, database := len(f.grow) > 0, stack.Database(f.database.value)
	for _, rule := range []struct {
		applies bool
		flags   []string
		why     string
	}{
		{f.platform.value == "azure", onlyVSANFlags, "goes with --platform vsan"},
		{f.platform.value == "vsan", onlyAzureFlags, "is for Azure, and does not go with --platform vsan"},
		{f.platform.value == "vsan", speedFlags, "cannot be planned for on vSAN, which publishes no ceiling: measure with sapwood bench"},
		{growing, newHostFlags, "is for a new host, and does not go with --grow"},
		{!growing, growFlags, "goes with --grow"},
		{f.hadr.value == "", hadrFlags, "goes with --hadr"},
		{f.hadr.value == "pair", []string{"dr-region", "dr-rpo"}, "goes with --hadr dr"},
		{!growing && f.hadr.value == "", []string{"queue"}, "goes with --hadr or --grow"},
		{database != "" && database != stack.ASE, []string{"hadr", "temp"}, "is for ASE"},
		{database != "" && database != stack.Oracle, []string{"archive"}, "is for Oracle"},
		{len(f.from) == 0, []string{"headroom"}, "goes with --from"},
		{f.emit.value != "", []string{"format"}, "is for the report, and does not go with --emit"},
		{f.place.Set != "" && f.zone.value != "none", []string{"zone"}, "does not go with --availability-set: a VM is in one or the other"},
	} {
		if err := f.refuse(rule.flags, rule.why); rule.applies && err != nil {
			return err
		}
	}
	f.needs.SID = strings.ToUpper(strings.TrimSpace(f.needs.SID))
	switch {
	case growing && f.needs.SID == "":
		return nil
	case !growing && (database == "" || f.needs.SID == ""):
		return misuse("name the database with --db and --sid, as in --db ase --sid AS1")
	case !growing && (f.data.Added || f.log.Added || f.queue.Added):
		return misuse("a size with + goes with --grow")
	case f.set.Changed("vcpus") && f.needs.VCPUs < 1:
		return misuse("--vcpus takes 1 or more")
	case f.set.Changed("log-latency") && f.needs.LogLatency == 0:
		return misuse("--log-latency takes a time above 0, such as 1ms")
	}
	return plan.CheckSID(f.needs.SID)
}

// idleFlags names the flags that are accepted, but have no bearing on this plan.
func (f *planFlags) idleFlags() (warnings []string) {
	if f.node != "" && f.emit.value != "host" {
		warnings = append(warnings, "--node is not used: it picks the script of --emit host, and this is for all nodes.")
	}
	if f.hadr.value == "pair" && f.set.Changed("dr-link-latency") {
		warnings = append(warnings, "--dr-link-latency is not used: a pair has no DR node.")
	}
	return warnings
}

// sizedNeeds gathers the needs of a new host on any platform.
func (f *planFlags) sizedNeeds() plan.Needs {
	needs := f.needs
	needs.Database, needs.Data, needs.Log, needs.Queue = stack.Database(f.database.value), f.data.Size, f.log.Size, f.queue.Size
	return needs
}

// newNeeds adds what Azure needs.
func (f *planFlags) newNeeds() (needs plan.Needs, err error) {
	needs = f.sizedNeeds()
	for _, word := range strings.Fields(strings.ReplaceAll(strings.Join(f.types, " "), ",", " ")) {
		i := slices.IndexFunc(plan.AllTypes, func(sku stack.SKU) bool {
			return strings.EqualFold(word, plan.TypeWords[sku]) || strings.EqualFold(word, string(sku))
		})
		if i < 0 {
			return needs, misuse("--disk-types takes premium, v2 and ultra, with commas between them, and not %q", word)
		}
		needs.Types = append(needs.Types, plan.AllTypes[i])
	}
	needs.Places, err = f.places()
	return needs, err
}

// The names that Azure takes, less those that its own tools could take for an option.
// They are compiled on use: repeats of \pL would cost every command 5 MB.
const (
	vmNamePattern    = `^[A-Za-z0-9](?:[\w.-]{0,58}\w)?$`
	groupNamePattern = `^[\pL\d_(][\pL\d_().-]{0,89}$`
	regionPattern    = `^[a-z][a-z0-9]{2,39}$`
	subscriptionName = `^(?:[\pL\d][[:print:]\pL]{0,99})?$`
)

func (f *planFlags) places() ([]plan.Place, error) {
	short := func(region string) string { return strings.ToLower(strings.ReplaceAll(region, " ", "")) }
	first, sid := f.place, strings.ToLower(f.needs.SID)
	first.Name, first.Group = cmp.Or(first.Name, sid+"-db"), cmp.Or(first.Group, sid+"-rg")
	first.Region = short(first.Region)
	drRegion := cmp.Or(short(f.drRegion), first.Region)
	for _, name := range []struct{ flag, value, pattern string }{
		{"name", first.Name, vmNamePattern}, {"resource-group", first.Group, groupNamePattern}, {"region", first.Region, regionPattern},
		{"dr-region", drRegion, regionPattern}, {"subscription", first.Account, subscriptionName},
		{"availability-set", cmp.Or(first.Set, "none"), vmNamePattern},
	} {
		if !regexp.MustCompile(name.pattern).MatchString(name.value) {
			return nil, misuse("--%s: %q is no such name in Azure", name.flag, name.value)
		}
	}
	switch zone := f.zone.value; {
	case zone == "none" || first.Set != "":
	case plan.HasZones(first.Region):
		first.Zone = cmp.Or(zone, "1")
	case zone != "":
		return nil, misuse("--zone: %s has no zones", first.Region)
	}
	if f.hadr.value == "" {
		return []plan.Place{first}, nil
	}
	places := slices.Repeat([]plan.Place{first}, map[string]int{"pair": 2, "dr": 3}[f.hadr.value])
	for i := range places {
		places[i].Name += fmt.Sprint(i + 1)
		if zone, err := strconv.Atoi(first.Zone); err == nil {
			places[i].Zone = fmt.Sprint((zone+i-1)%3 + 1)
		}
	}
	if dr := &places[len(places)-1]; drRegion != first.Region {
		if dr.Region, dr.Set, dr.Zone = drRegion, "", ""; plan.HasZones(drRegion) {
			dr.Zone = "1"
		}
	}
	return places, nil
}
