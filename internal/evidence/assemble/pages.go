package assemble

import (
	"fmt"
	"slices"

	"sapwood/internal/evidence/collect"
	"sapwood/internal/platform/azure/azureexport"
)

// PartialList is an input that holds some pages of a list, whose other pages no input holds.
type PartialList struct {
	Input string
	// Why says what is missing, and how to get it.
	Why string
}

const (
	fetchGraph = `add the other pages, from "az graph query --first 1000 --skip-token TOKEN" or "Search-AzGraph -SkipToken", ` +
		`or use "sapwood check --azure"`
	fetchREST = `add the other pages, each from "az rest --url" with the nextLink of the one before, ` +
		`or export with "az vm list", "az disk list" and "az network nic list", which fetch them all`
)

// partialLists names each input once.
func partialLists(inputs []*collect.Facts) []PartialList {
	var pages []azureexport.Page
	for _, input := range inputs {
		pages = append(pages, input.Resources.Pages...)
	}
	var partial []PartialList
	whole := map[int]bool{} // by the total, which spares counting for each page
	for _, input := range inputs {
		for _, page := range input.Resources.Pages {
			if whole[page.Total] {
				continue
			}
			if why := lacks(page, pages); why != "" {
				partial = append(partial, PartialList{input.Source.Input, why})
				break
			}
			whole[page.Total] = len(page.Rows) < page.Total
		}
	}
	return slices.Compact(partial)
}

// lacks says what the page's list lacks, or nothing if all its pages are there.
func lacks(page azureexport.Page, all []azureexport.Page) string {
	if page.Total > 0 {
		if rows := rowsOfQuery(page, all); rows < page.Total {
			return fmt.Sprintf("the Resource Graph export holds only %d of %d rows: %s", rows, page.Total, fetchGraph)
		}
		return ""
	}
	switch {
	case !page.More || slices.ContainsFunc(all, func(other azureexport.Page) bool { return ends(other, page) }):
		return ""
	case page.Graph:
		return "it is a page of a Resource Graph query whose last page is missing: " + fetchGraph
	default:
		return "it is a page of a list whose last page is missing: " + fetchREST
	}
}

// rowsOfQuery counts the rows of the pages that state one total. A page that is
// whole by itself belongs to another query.
func rowsOfQuery(page azureexport.Page, all []azureexport.Page) int {
	if len(page.Rows) >= page.Total {
		return page.Total
	}
	rows, ended := map[string]bool{}, false
	for _, other := range all {
		if other.Total == page.Total && len(other.Rows) < other.Total {
			ended = ended || !other.More
			for _, row := range other.Rows {
				rows[row] = true
			}
		}
	}
	if !ended && len(rows) >= page.Total { // the first pages of several queries
		return len(page.Rows)
	}
	return len(rows)
}

// ends reports whether a page can be the last of another page's list.
func ends(last, page azureexport.Page) bool {
	sameList := last.List == page.List || len(last.Rows) == 0 || len(page.Rows) == 0
	return !last.More && last.Total == 0 && last.Graph == page.Graph && sameList &&
		!slices.ContainsFunc(last.Rows, func(row string) bool { return slices.Contains(page.Rows, row) })
}
