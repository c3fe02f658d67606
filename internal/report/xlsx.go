package report

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/xuri/excelize/v2"

	"sapwood/internal/judge/rules"
	"sapwood/internal/model/fix"
	"sapwood/internal/report/emit"
	"sapwood/internal/report/view"
)

// writeXLSX writes a workbook whose first sheet has one finding a row.
func writeXLSX(w io.Writer, result shownResult) (err error) {
	book := workbook{file: excelize.NewFile()}
	defer func() { err = errors.Join(err, book.file.Close()) }()
	l := arrange(result)
	tables := append(findingsSheets(l.Members, excelize.TotalRows-1), rankingTable(l.Tasks), hostsTable(l.Members), volumesTable(l.Members), notesTable(result, l))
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
	headings, err := book.file.WriteToBuffer()
	if err != nil {
		return err
	}
	return book.fill(w, headings.Bytes(), tables)
}

// findingsSheets goes on in a further sheet with the host that would overfill one.
func findingsSheets(members []*member, maxRows int) (sheets []table) {
	for len(members) > 0 || sheets == nil {
		count := 0
		for rows := 0; count < len(members); count++ {
			if rows += members[count].allFindings(); rows > maxRows && count > 0 {
				break
			}
		}
		sheet := findingsTable(members[:count], func(runbook *fix.Fix) script { return emit.Lines(runbook) }, systemColumns, systemCells)
		if sheets != nil {
			sheet.name += fmt.Sprint("_", len(sheets)+1)
		}
		sheets, members = append(sheets, sheet), members[count:]
	}
	return sheets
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

// addSheet adds all but the rows.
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
	// A table brings the filters. It needs a row below its heading.
	return errors.Join(sheet.AddTable(&excelize.Table{Range: t.area(0), Name: t.name, StyleName: "TableStyleLight1"}), sheet.Flush())
}
