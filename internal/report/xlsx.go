package report

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"sapwood/internal/judge/rules"
	"sapwood/internal/model/fix"
	"sapwood/internal/report/emit"
	"sapwood/internal/report/view"
	"sapwood/internal/report/view/term"
)

// writeXLSX writes a workbook whose first sheet has one finding a row.
func writeXLSX(w io.Writer, result shownResult) (err error) {
	// No folder for temporary files keeps the sheets in memory, so that Ctrl-C leaves none.
	book := workbook{file: excelize.NewFile(excelize.Options{TmpDir: os.DevNull})}
	defer func() { err = errors.Join(err, book.file.Close()) }()
	l := arrange(result)
	tables := []table{
		findingsTable(l.Members, func(runbook *fix.Fix) script { return emit.Lines(runbook) }, systemColumns, systemCells),
		rankingTable(l.Tasks), hostsTable(l.Members), volumesTable(l.Members), notesTable(result, l),
	}
	if len(l.Aside) > 0 {
		tables = append(tables, asideTable(l.Aside))
	}
	if bills := billsOf(slices.Concat(l.Members, l.Aside)); len(bills)+len(result.Unattached) > 0 {
		tables = append(tables, billsSheet(bills), savingsSheet(savingLines(result.Result, bills)))
	}
	if err := errors.Join(book.addStyles(), book.file.SetSheetName("Sheet1", tables[0].name),
		book.file.SetDocProps(&excelize.DocProperties{Title: "Storage check", Creator: "sapwood"})); err != nil {
		return err
	}
	for _, t := range tables {
		if err := book.addSheet(t); err != nil {
			return err
		}
	}
	return book.file.Write(w)
}

// workbook holds a file with the IDs of its styles.
type workbook struct {
	file                 *excelize.File
	heading, money, date int
	statuses             map[rules.Status]int
}

var statusFills = map[rules.Status]string{rules.Fail: "FBD9D5", rules.Warn: "FCEBC2", rules.Unknown: "EEE7F7", rules.Pass: "DDEFE2"}

func (b *workbook) addStyles() (err error) {
	add := func(style excelize.Style) int {
		id, failure := b.file.NewStyle(&style)
		err = errors.Join(err, failure)
		return id
	}
	fill := func(colour string) excelize.Fill {
		return excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{colour}}
	}
	b.heading = add(excelize.Style{Font: &excelize.Font{Bold: true, Color: "FFFFFF"}, Fill: fill("1B3650")})
	b.money = add(excelize.Style{CustomNumFmt: new("#,##0.00")})
	b.date = add(excelize.Style{CustomNumFmt: new("yyyy-mm-dd hh:mm")})
	b.statuses = map[rules.Status]int{}
	for _, status := range standings {
		b.statuses[status] = add(excelize.Style{Fill: fill(statusFills[status])})
	}
	return err
}

// rowHeight, in points, keeps a row with a script from filling the screen.
const rowHeight = 15

func (b *workbook) addSheet(t table) error {
	if _, err := b.file.NewSheet(t.name); err != nil {
		return err
	}
	sheet, err := b.file.NewStreamWriter(t.name)
	if err != nil {
		return err
	}
	for i, c := range slices.Backward(t.columns) {
		err = errors.Join(err, sheet.SetColWidth(i+1, i+1, c.width))
	}
	err = errors.Join(err,
		sheet.SetPanes(&excelize.Panes{Freeze: true, XSplit: 1, YSplit: 1, TopLeftCell: "B2", ActivePane: "bottomRight"}),
		sheet.SetRow("A1", view.Each(t.columns, func(c column) any { return excelize.Cell{StyleID: b.heading, Value: c.name} })))
	if err != nil {
		return err
	}
	last := 1
	for row := range t.rows {
		last++
		for i := range row {
			row[i] = b.styled(t.columns[i], row[i])
		}
		start, err := excelize.CoordinatesToCellName(1, last)
		if err != nil {
			return errors.New("there are more findings than a sheet has rows: use --format csv")
		}
		if err := sheet.SetRow(start, row, excelize.RowOpts{Height: rowHeight}); err != nil {
			return err
		}
	}
	// A table brings the filters. It needs a row below its heading.
	corner, err := excelize.CoordinatesToCellName(len(t.columns), max(last, 2))
	return errors.Join(err, sheet.AddTable(&excelize.Table{Range: "A1:" + corner, Name: t.name, StyleName: "TableStyleLight1"}), sheet.Flush())
}

// styled stores all text as a string, which no spreadsheet takes for a formula.
func (b *workbook) styled(c column, value cell) any {
	switch value := value.(type) {
	case script:
		if text := strings.Join(value, "\n"); len(text) <= excelize.TotalCellChars {
			return text
		}
		return "The fix is longer than a cell, and half of it must not be run: see --format html."
	case string:
		if value == "" {
			return nil
		}
		if c.name == "status" {
			return excelize.Cell{StyleID: b.statuses[rules.Status(value)], Value: value}
		}
		return term.Clean(value)
	case time.Time:
		return excelize.Cell{StyleID: b.date, Value: value}
	case float64:
		if strings.HasSuffix(c.name, "_per_month") {
			return excelize.Cell{StyleID: b.money, Value: value}
		}
	}
	return value
}
