package term_test

import (
	"slices"
	"strings"
	"testing"

	"sapwood/internal/report/view/term"
)

func TestAnAddressStaysWhole(t *testing.T) {
	const address = `module.sap["PRD"].module.db.azurerm_virtual_machine_data_disk_attachment.a["hdb01-data0"]:`
	var text strings.Builder
	page := term.NewPage(&text)
	page.Text(term.Span{Text: "1. "}, term.Span{Text: "In " + address + " undo it"})
	if err := page.Flush(); err != nil || text.String() != "1. In\n   "+address+"\n   undo it\n" {
		t.Errorf("got %q, %v", text.String(), err)
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string][]string{
		"bound by the limit vm-cached-throughput": {"bound by the limit", "vm-cached-throughput"},
		strings.Repeat("x", 45):                   {strings.Repeat("x", 20), strings.Repeat("x", 20), "xxxxx"},
		strings.Repeat("漢", 11):                   {strings.Repeat("漢", 10), "漢"},
		"a\x1b[2Jb\nc\u202ed":                     {"a?[2Jb?c?d"},
	} {
		if got := term.Wrap(text, 20); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAPipeGetsNoColour(t *testing.T) {
	t.Setenv("CLICOLOR_FORCE", "")
	var out strings.Builder
	page := term.NewPage(&out)
	page.Text(term.Span{Tone: term.Bad, Text: "FAIL "}, term.Span{Tone: term.Strong, Text: strings.Repeat("word ", 16) + "end"})
	if err := page.Flush(); err != nil {
		t.Fatal(err)
	}
	if want := "FAIL" + strings.Repeat(" word", 15) + "\n     word end\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
