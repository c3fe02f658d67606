package collect_test

import (
	"maps"
	"strings"
	"testing"

	"sapwood/internal/app"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/collect/collecttest"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

func TestDb2AndMaxDBRoles(t *testing.T) {
	for _, c := range []struct {
		name, mounts, files string
		want                []string
	}{
		{
			name: "Db2 by Microsoft's guide", mounts: "/db2 /db2/DB1/sapdata /db2/DB1/saptmp /db2/DB1/log_dir /db2/DB1/offline_log_dir",
			files: "/db2/db2db1/sqllib/x /db2/DB1/sapdata/sapdata1/x /db2/DB1/log_dir/NODE0000/x",
			want: []string{"/ os", "/db2 db2-home:DB1", "/db2/DB1/log_dir db2-log:DB1", "/db2/DB1/offline_log_dir db2-archive:DB1",
				"/db2/DB1/sapdata db2-data:DB1", "/db2/DB1/saptmp db2-temp:DB1"},
		},
		{
			name: "Db2 with a mount for each home", mounts: "/db2/db2db1 /db2/db2log /db2/DB1 /db2/DB1/db2dump /db2/DB1/sapdata/sapdata2 /db2/DB1/log_archive",
			want: []string{"/ os", "/db2/DB1 db2-home:DB1", "/db2/DB1/db2dump db2-home:DB1", "/db2/DB1/log_archive db2-archive:DB1",
				"/db2/DB1/sapdata/sapdata2 db2-data:DB1", "/db2/db2db1 db2-home:DB1", "/db2/db2log other"},
		},
		{
			name: "MaxDB", mounts: "/sapdb/data /sapdb/programs /sapdb/MX1 /sapdb/MX1/data /sapdb/MX1/sapdata1 /sapdb/MX1/saplog /sapdb/MX1/saparch",
			want: []string{"/ os", "/sapdb/MX1 maxdb-home:MX1", "/sapdb/MX1/data maxdb-home:MX1", "/sapdb/MX1/saparch maxdb-backup:MX1",
				"/sapdb/MX1/sapdata1 maxdb-data:MX1", "/sapdb/MX1/saplog maxdb-log:MX1", "/sapdb/data maxdb-home:MX1", "/sapdb/programs maxdb-home:MX1"},
		},
		{
			name: "an application server with MaxDB's client", mounts: "/sybase/AS1", files: "/sapdb/programs/bin/x /sapdb/data/config/x /sapdb/clients/MX1/x",
			want: []string{"/ os", "/sybase/AS1 ase-home:AS1"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := withMounts(strings.Fields(c.mounts)...)
			m.Files(strings.Fields(c.files)...)
			host := hostOf(t, m, nil)
			collecttest.Expect(t, volumesOf(host), c.want...)
			collecttest.ExpectGaps(t, host)
		})
	}
}

func TestRecordingThatNeverLookedUnderARoot(t *testing.T) {
	m := withMounts("/db2", "/db2/DB1/sapdata1", "/db2/DB1/log_dir", "/sapdb/data", "/sapdb/MX1", "/sapdb/MX1/saplog")
	hostOf(t, m, nil)
	for _, replies := range []map[string]probe.Reply{m.Evidence.Probes[probe.Stat], m.Evidence.Probes[probe.Entries]} {
		maps.DeleteFunc(replies, func(name string, _ probe.Reply) bool {
			return stack.Within(name, "/db2") || stack.Within(name, "/sapdb")
		})
	}
	host := app.Joiner.Host(collect.Linux(m.Evidence, collect.Options{Vendors: app.Collectors}))
	collecttest.Expect(t, volumesOf(host), "/ os", "/db2 db2-home:DB1", "/db2/DB1/log_dir db2-log:DB1", "/db2/DB1/sapdata1 db2-data:DB1",
		"/sapdb/MX1 maxdb-home:MX1", "/sapdb/MX1/saplog maxdb-log:MX1", "/sapdb/data maxdb-home:MX1")
	collecttest.ExpectGaps(t, host, "at or below /sapdb, /db2 may be missing")
}
