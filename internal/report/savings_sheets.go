package report

import (
	"cmp"
	"slices"
	"strings"

	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/model/change"
	"sapwood/internal/model/stack"
	"sapwood/internal/report/view"
)

func moneyCell(money stack.Fact[units.Money]) cell {
	if !money.Known {
		return nil
	}
	return view.Rounded(money.Value.Amount, 2)
}

var billColumns = []column{{"today_per_month", 18}, {"target_per_month", 18}, {"saving_per_month", 18}, {"no_blocker_per_month", 22}}

func (r billRow) cells() []cell {
	return []cell{moneyCell(r.Today), moneyCell(r.Target), view.Rounded(r.Saving.Amount, 2), view.Rounded(r.Clear.Amount, 2)}
}

func (r billRow) currency() string { return cmp.Or(r.Today.Value.Currency, r.Saving.Currency) }

func billsSheet(rows []billRow) table {
	return table{"Bills", slices.Concat([]column{{"host", 28}}, billColumns, []column{{"currency", 11}}), slices.Values(view.Each(rows, func(row billRow) []cell {
		return slices.Concat([]cell{row.Label}, row.cells(), []cell{row.currency()})
	}))}
}

// savingLine is a saving, or an unattached disk, in a sheet.
type savingLine struct {
	host, kind, text string
	outage           change.Outage
	blockers         string
	perMonth         stack.Fact[units.Money]
}

func savingLines(result check.Result, rows []billRow) (lines []savingLine) {
	for _, row := range rows {
		for _, s := range row.Savings {
			lines = append(lines, savingLine{row.Label, string(s.Kind), s.Text, s.Outage, strings.Join(blockersOf(s), " "), stack.Seen(s.PerMonth, "")})
		}
	}
	for _, disk := range result.Unattached {
		lines = append(lines, savingLine{"", "unattached-disk", cmp.Or(disk.ID, disk.Name) + ": " + taskOn(disk), change.None, unattachedBlocker, disk.Price})
	}
	return lines
}

func savingsSheet(lines []savingLine) table {
	columns := []column{{"host", 28}, {"kind", 16}, {"change", 70}, {"saving_per_month", 18}, {"currency", 11}, {"outage", 11}, {"blockers", 120}}
	return table{"Savings", columns, slices.Values(view.Each(lines, func(l savingLine) []cell {
		return []cell{l.host, l.kind, l.text, moneyCell(l.perMonth), l.perMonth.Value.Currency, l.outage.String(), l.blockers}
	}))}
}
