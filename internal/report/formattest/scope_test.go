package formattest

import (
	"bytes"
	"slices"
	"testing"

	"github.com/xuri/excelize/v2"

	"sapwood/internal/model/stack"
)

func TestTheWorkbookPutsProductionFirstAndListsWhatIsSetAside(t *testing.T) {
	result := estate(3)
	aside, test, production := result.Hosts[0], result.Hosts[1], result.Hosts[2]
	aside.SetAside, test.Production = stack.Seen(stack.ApplicationServer, "its name"), stack.Seen(false, "a tag")
	book := must(excelize.OpenReader(bytes.NewReader(written(t, "xlsx", result))))
	defer book.Close()
	hosts := must(book.GetRows("Hosts"))
	if len(hosts) != 3 || hosts[1][0] != production.Name || !slices.Equal(hosts[2][len(hosts[2])-2:], []string{"not production", "a tag"}) {
		t.Errorf("the hosts are %q", hosts)
	}
	if rows := must(book.GetRows("Set_aside")); len(rows) != 2 || rows[1][0] != aside.Name || rows[1][1] != "application server, by its name" {
		t.Errorf("set aside are %q", rows)
	}
}
