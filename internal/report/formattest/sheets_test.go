package formattest

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"sapwood/internal/judge/check"
	"sapwood/internal/judge/rules"
	"sapwood/internal/report"
)

func expectEachFinding(t *testing.T, rows [][]string, result check.Result) {
	t.Helper()
	var got, want []string
	for _, host := range result.Hosts {
		for _, finding := range host.Findings {
			want = append(want, fmt.Sprint([]string{host.Name, finding.Rule.ID, string(finding.Status), finding.Subject}))
		}
	}
	money, sum := slices.Index(rows[0], "wasted_per_month"), 0.0
	for _, row := range rows[1:] {
		if row[1] == "" {
			continue // a bill, a saving or a note
		}
		got = append(got, fmt.Sprint(row[:4]))
		if row[money] != "" {
			sum += must(strconv.ParseFloat(row[money], 64))
		}
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("%d rows for %d findings, or other ones", len(got), len(want))
	}
	if sum == 0 || math.Abs(sum-wastedIn(result).Amount) > 0.05 {
		t.Errorf("the money adds up to %v, want %v", sum, wastedIn(result))
	}
}

func TestCSVHasOneFindingALine(t *testing.T) {
	result := estate(5)
	text := written(t, "csv", result)
	rows := must(csv.NewReader(bytes.NewReader(text)).ReadAll())
	expectEachFinding(t, rows, result)
	if lines := bytes.Count(text, []byte("\n")); lines != len(rows) {
		t.Errorf("%d lines for %d rows", lines, len(rows))
	}
}

func TestNamesStayTextInCSV(t *testing.T) {
	text := written(t, "csv", hostile())
	if formula := regexp.MustCompile(`(?m)(^|[,;])[" ]*[=+@-].*`).Find(text); formula != nil {
		t.Errorf("a spreadsheet would calculate %s", formula)
	}
	if got := must(csv.NewReader(bytes.NewReader(text)).ReadAll())[1][0]; got != "'"+strings.Replace(shownName, ";", ";'", 1) {
		t.Errorf("the name became %q", got)
	}
}

func TestWorkbookHasFiltersAndNumbers(t *testing.T) {
	result := estate(5)
	book := must(excelize.OpenReader(bytes.NewReader(written(t, "xlsx", result)), excelize.Options{RawCellValue: true}))
	defer book.Close()
	if sheets := book.GetSheetList(); !slices.Equal(sheets, []string{"Findings", "Ranking", "Hosts", "Volumes", "Notes", "Bills", "Savings"}) {
		t.Fatal(sheets)
	}
	expectEachFinding(t, must(book.GetRows("Findings")), result)
	for sheet, numeric := range map[string][]string{
		"Findings": {"wasted_per_month", "collected"}, "Ranking": {"hosts"}, "Hosts": {"fail"}, "Bills": {"today_per_month"}, "Savings": {"saving_per_month"}, "Volumes": {"iops", "mibps"},
	} {
		rows := must(book.GetRows(sheet))
		if tables := must(book.GetTables(sheet)); len(tables) != 1 || tables[0].Range != "A1:"+must(excelize.CoordinatesToCellName(len(rows[0]), len(rows))) {
			t.Errorf("%s: the filter misses cells: %+v", sheet, tables)
		}
		for _, name := range numeric {
			x := slices.Index(rows[0], name)
			y := 1 + slices.IndexFunc(rows[1:], func(row []string) bool { return row[x] != "" })
			if kind := must(book.GetCellType(sheet, must(excelize.CoordinatesToCellName(x+1, y+1)))); kind != excelize.CellTypeUnset && kind != excelize.CellTypeNumber {
				t.Errorf("%s of %s is no number", name, sheet)
			}
		}
	}
}

func TestNamesStayTextInTheWorkbook(t *testing.T) {
	book := must(excelize.OpenReader(bytes.NewReader(written(t, "xlsx", hostile()))))
	defer book.Close()
	for _, sheet := range []string{"Findings", "Hosts", "Volumes"} {
		if got, formula := must(book.GetCellValue(sheet, "A2")), must(book.GetCellFormula(sheet, "A2")); got != shownName || formula != "" {
			t.Errorf("%s: %q with the formula %q", sheet, got, formula)
		}
	}
}

func TestNoHalfOfAFixReachesACell(t *testing.T) {
	result := estate(1)
	first := &result.Hosts[0].Findings[0]
	first.Change, first.Advice = nil, rules.Advice(strings.Repeat("x", excelize.TotalCellChars))
	book := must(excelize.OpenReader(bytes.NewReader(written(t, "xlsx", result))))
	defer book.Close()
	rows := must(book.GetRows("Findings"))
	if cell := rows[1][slices.Index(rows[0], "fix")]; !strings.HasPrefix(cell, "The fix is longer than a cell") {
		t.Errorf("%.80s", cell)
	}
}

func TestUnreadInputsAreNamedEvenWithNoHost(t *testing.T) {
	result := check.Result{Errors: []check.InputError{{Input: "cut.json", Message: "cut short"}}}
	for _, format := range report.Formats {
		text := written(t, format, result)
		if format == "xlsx" {
			text = fmt.Append(nil, must(must(excelize.OpenReader(bytes.NewReader(text))).GetRows("Notes")))
		}
		if (format == "xlsx" || format == "html") && !bytes.Contains(text, []byte("cut.json")) {
			t.Errorf("%s hides the input", format)
		}
	}
}
