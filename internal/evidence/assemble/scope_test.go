package assemble_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sapwood/internal/model/stack"
)

// vmOf joins an exported VM whose disks are named after it. More holds further JSON fields.
func vmOf(t *testing.T, name, more string, disks ...string) *stack.Host {
	t.Helper()
	listed := make([]string, len(disks))
	for lun, disk := range disks {
		listed[lun] = fmt.Sprintf(`{"lun": %d, "name": "%s-%s", "caching": "None"}`, lun, name, disk)
	}
	return onlyHost(t, exported(t, "vm", 0, fmt.Sprintf(`{"id": "ID/virtualMachines/%s", %s "dataDisks": [%s]}`, name, more, strings.Join(listed, ","))))
}

const windows = `"osType": "Windows",`

// The names are those of Azure/sap-automation: deploy/configs/*_sizes.json, and the module sap_namegenerator.
func TestTheFrameworksDisksGetTheirRoles(t *testing.T) {
	for _, c := range []struct {
		vm, more, disks string
		product         stack.Database
	}{
		{"DEV-WEEU-SAP01-X00_x00dxdb00l0a1", "", "data00:hana-data log00:hana-log shared00:hana-shared backup00:hana-backup sap00:other", "hana"},
		{"x00db00l0db2", "", "sapdata_100:ase-data saplog_100:ase-log sapdiag00:ase-system saptemp00:ase-temp syb00:ase-home sybdb00:ase-home " +
			"sybbackup00:ase-backup backup00:ase-backup sybsecurity00:ase-system sybsystem00:ase-system sybtemp00:ase-temp sap00:other", "ase"},
		{"x00db00l0a1b", "", "db200:db2-home log_dir00:db2-log offline_log_dir00:db2-archive sapdata00:db2-data saptmp00:db2-temp sap00:other", "db2"},
		{"x00dbz100l0a1b", "", "sapdata100:oracle-data origloga00:oracle-log mirrlogb00:oracle-log oraarch00:oracle-archive oracle00:oracle-home sap00:other", "oracle"},
		{"x00db_z1_00l0a1b", "", "data-asm00:oracle-data arch-asm00:oracle-archive reco-asm00:oracle-backup sap00:other", "oracle"},
		{"x00db00w0a1b", windows, "data00:mssql-data log00:mssql-log sap00:other", "mssql"},
	} {
		var disks, want, got []string
		for pair := range strings.FieldsSeq(c.disks) {
			disk, role, _ := strings.Cut(pair, ":")
			disks, want = append(disks, disk), append(want, role)
		}
		host := vmOf(t, c.vm, c.more, disks...)
		for i := range host.Disks {
			for _, volume := range host.VolumesOn(&host.Disks[i]) {
				got = append(got, string(volume.Role()))
			}
		}
		if !slices.Equal(got, want) || !slices.Equal(host.Products(), []stack.Database{c.product}) || !slices.Equal(host.SIDs(), []string{"X00"}) {
			t.Errorf("%s: %v %v has %v, want %v", c.vm, host.Products(), host.SIDs(), got, want)
		}
	}
}

func TestTheSystemAndTheImageHelpToNameTheDatabase(t *testing.T) {
	const linux = `"osType": "Linux",`
	image := func(publisher, offer string) string {
		return fmt.Sprintf(`"imageReference": {"publisher": %q, "offer": %q},`, publisher, offer)
	}
	for _, c := range []struct{ vm, more, disks, want string }{
		{"vm1", image("MicrosoftSQLServer", "sql2019-ws2019"), "data1 log1", "[mssql]"},
		{"vm1", image("MicrosoftSQLServer", "sql2019-ws2019") + `"tags": {"Database": "Oracle"},`, "data1 log1", "[oracle]"},
		{"vm1", image("Oracle", "oracle-database-19-3"), "data1 log1", "[oracle]"},
		{"vm1", image("Oracle", "Oracle-Linux"), "sapdata1 saplog1", "[]"},
		{"vm1", windows, "sapdata1 saplog1", "[]"},
		{"vm1", windows, "SQLData SQLLog", "[mssql]"},
		{"vm1", windows, "sapdata1 TempDB", "[mssql]"},
		{"vm1", "", "sapdata1 tempdb", "[]"},
		{"sql01", linux, "data1 log1", "[]"},
		{"MySQL01", windows, "data1 log1", "[]"},
		{"hanastudio01", windows, "data1 log1", "[]"},
		{"vm1", linux, "HANAdata HANALog", "[hana]"},
		{"vm1", `"tags": {"Database": "MaxDB"},`, "d0", "[maxdb]"},
		{"vm1", `"tags": {"Database": "MaxDB"},`, "sapdata1 saplog mirrlog", "[maxdb]"},
		{"vm1", `"tags": {"Database": "DB2"},`, "sapdata1 mirrlogA", "[db2]"},
		{"vm1", "", "sapdata1 log_dir mirrlogb", "[db2]"},
		{"maxdb01", "", "sapdata1 mirrlog", "[maxdb]"},
		{"vm1", "", "sapdata1 mirrlogA", "[oracle]"},
		{"vm1", `"tags": {"Database": "ASE", "Role": "app"},`, "sapdata1 saplog1", "[ase]"},
	} {
		if got := fmt.Sprint(vmOf(t, c.vm, c.more, strings.Fields(c.disks)...).Products()); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAVMIsSetAsideOnlyOnEvidence(t *testing.T) {
	const tagged, mSize = `"tags": {"SID": "S4P", "Database": "HANA"},`, `"vmSize": "Standard_M128s",`
	role := func(value string) string {
		return `"tags": {"SID": "S4P", "Database": "HANA", "Role": "` + value + `"},`
	}
	for _, c := range []struct {
		vm, more, disks string
		aside           bool
	}{
		{"vm1", role("APP"), "usrsap", true},
		{"vm1", role("Web Dispatcher"), "", true},
		{"vm1", role("ASCS/ERS"), "data", true},
		{"s4hana-wd01", "", "usrsap log", true},
		{"azp01pas", tagged, "usrsap", true},
		{"azp01ascs", tagged, "usrsap saptrans log", true},
		{"azs4papp01", tagged, "usrsap", true},
		{"azs4pwd01", tagged, "usrsap", true},
		{"azs4pers01", tagged, "", true},
		{"x00app00l3db", tagged, "sap00", true},
		{"az-ase-jump01", windows, "data", true},
		{"vm-sapapp-ase-01", "", "usrsap", true},
		{"db2-app01", "", "usrsap", true},
		{"sap-app-db01", "", "usrsap", false},
		{"azbwd01", tagged, "usrsap", false},
		{"azs4pwd01", tagged, "d0", false},
		{"azs4p01", tagged, "usrsap", false},
		{"azs4papp01", role("DB"), "usrsap", false},
		{"azs4papp01", tagged + mSize, "usrsap", false},
		{"vm1", role("Application") + mSize, "d0 d1", false},
		{"vm1", role("ASCS/ERS"), "data log", false},
		{"vm1", role("Web"), "data01 log01", false},
		{"vm1", `"tags": {"Role": "app"},`, "data01 log01", false},
		{"vm1", `"tags": {"Role": "app"},` + mSize, "usrsap", true},
		{"vm1", role("Domain Controller"), "d0 d1 d2 d3", true},
		{"vm1", `"imageReference": {"publisher": "MicrosoftWindowsDesktop", "offer": "windows-11"},`, "", true},
		{"x00app00l3db", "", "sap00 data00", true},
		{"x00scs01l3a1", "", "sap00", true},
		{"s4hana-app1", "", "usrsap", true},
		{"fileserver01", "", "data logs shared", true},
		{"vm1", "", "", false},
		{"vm1", windows, "usrsap", false},
		{"vm1", `"tags": {"Role": "ECC"},`, "d0", false},
		{"vm1", role("APP+DB"), "d0", false},
		{"vm1", role("APP"), "sapdata1", false},
		{"vm1", role("APP"), "d0 d1 d2 d3", false},
		{"ecpdb01", role("APP"), "d0", false},
		{"sapapp01", "", "data log", false},
		{"sapapp01", `"tags": {"Database": "ASE"},`, "d0", false},
		{"vm1", role("APP") + `"imageReference": {"publisher": "MicrosoftSQLServer"},`, "d0", false},
	} {
		if got := vmOf(t, c.vm, c.more, strings.Fields(c.disks)...).SetAside; got.Known != c.aside {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestOnlyAClearTagTakesAHostOutOfProduction(t *testing.T) {
	for want, values := range map[string][]string{
		"true true":   {"PRD", "Production", "prod-eu", "DR", "Prod/Test", "Produktion"}, //nolint:misspell // German
		"true false":  {"NONPROD", "Non-Prod", "non_production", "PreProd", "QAS", "dev01", "Sandbox"},
		"false false": {"", "blue", "not test", "contest", "S4D"},
	} {
		for _, value := range values {
			got := vmOf(t, "dev-qas-db", `"tags": {"SID": "DEV", "SAP_Environment": "`+value+`"},`).Production
			if fmt.Sprint(got.Known, got.Value) != want {
				t.Errorf("%q: got %+v", value, got)
			}
		}
	}
	if host := vmOf(t, "db", `"tags": {"Environment": "dev", "Stage": "prod"},`); !host.InProduction() {
		t.Error("one of two tags takes it out of production")
	}
	tagged := func(value string) string { return `{"id": "ID/virtualMachines/db", "tags": {"env": "` + value + `"}}` }
	if host := onlyHost(t, exported(t, "a", 0, tagged("dev")), exported(t, "b", 1, tagged("prod")), exported(t, "c", 2, tagged("dev"))); !host.InProduction() {
		t.Error("one of several inputs takes it out of production")
	}
}
