package azure

import (
	"fmt"
	"slices"

	"sapwood/internal/evidence/assemble"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/platform/azure/azureexport"
)

const (
	fetchGraph = `add the other pages, from "az graph query --first 1000 --skip-token TOKEN" or "Search-AzGraph -SkipToken", ` +
		`or use "sapwood check --azure"`
	fetchREST = `add the other pages, each from "az rest --url" with the nextLink of the one before, ` +
		`or export with "az vm list", "az disk list" and "az network nic list", which fetch them all`
)

// partialLists names each input once.
func partialLists(inputs []*collect.Facts) []assemble.PartialList {
	var pages []azureexport.Page
	for _, input := range inputs {
		pages = append(pages, resourcesIn(input).Pages...)
	}
	var partial []assemble.PartialList
	verdicts := map[string]string{} // which spares counting for each page
	for _, input := range inputs {
		for _, page := range resourcesIn(input).Pages {
			key := fmt.Sprint(page.Total, len(page.Rows), page.Kinds)
			why, known := verdicts[key]
			if !known || page.Total == 0 {
				why = lacks(page, pagesLike(page, pages))
			}
			if verdicts[key] = why; why != "" {
				partial = append(partial, assemble.PartialList{Input: input.Source.Input, Why: why})
				break
			}
		}
	}
	return slices.Compact(partial)
}

// pagesLike returns the pages that can be of one list with the page: those that
// state its total, and are linked to it by rows of one type. An empty page fits any list.
func pagesLike(page azureexport.Page, all []azureexport.Page) (like []azureexport.Page) {
	kinds := slices.Clone(page.Kinds)
	for known := -1; known < len(kinds); {
		known, like = len(kinds), nil
		for _, other := range all {
			linked := len(page.Kinds) == 0 || len(other.Kinds) == 0 ||
				slices.ContainsFunc(other.Kinds, func(kind string) bool { return slices.Contains(kinds, kind) })
			if linked && other.Total == page.Total && other.Graph == page.Graph {
				like = append(like, other)
				kinds = slices.Compact(slices.Sorted(slices.Values(append(kinds, other.Kinds...))))
			}
		}
	}
	return like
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
		if len(other.Rows) < other.Total {
			ended = ended || !other.More
			for _, row := range other.Rows {
				rows[row] = true
			}
		}
	}
	if len(rows) >= page.Total && (!ended || len(rows)%page.Total != 0) { // pages of several queries
		return len(page.Rows)
	}
	return len(rows)
}

// ends reports whether a page can be the last of another page's list.
func ends(last, page azureexport.Page) bool {
	return !last.More && !slices.ContainsFunc(last.Rows, func(row string) bool { return slices.Contains(page.Rows, row) })
}
