package azureexport

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Page is one answer of a service that may give a list in several.
type Page struct {
	// Graph is true of Resource Graph, and false of a list of the REST API.
	Graph bool
	// List tells the REST API's lists apart, by the subscription and type of the first row.
	List string
	// Rows holds a key for each row, so that a page given twice counts once.
	Rows []string
	// Total counts the rows of all pages. It is 0 if the page does not say.
	Total int
	// More is true if the page says that rows follow.
	More bool
}

// envelope has each spelling of az, PowerShell and the REST API. Letter case does not matter.
type envelope struct {
	Data, Value            []json.RawMessage
	TotalRecords           json.Number
	SnakeTotal             json.Number `json:"total_records"`
	SkipToken              string
	SnakeToken             string `json:"skip_token"`
	DollarToken            string `json:"$skipToken"`
	NextLink, NextPageLink string
	SnakeLink              string `json:"next_link"`
	ODataLink              string `json:"@odata.nextLink"`
	ResultTruncated        json.RawMessage
}

// readPage returns the items of a page, or false for another document.
func readPage(document json.RawMessage) (Page, []json.RawMessage, bool) {
	var e envelope
	if json.Unmarshal(document, &e) != nil || e.Data == nil && e.Value == nil {
		return Page{}, nil, false
	}
	total, _ := cmp.Or(e.TotalRecords, e.SnakeTotal).Float64() // 0 if there is none
	page := Page{Graph: e.Data != nil, Total: int(min(max(total, 0), math.MaxInt32))}
	// Resource Graph also calls a whole result truncated, so the total goes first.
	truncated := page.Total == 0 && strings.EqualFold(strings.Trim(string(e.ResultTruncated), `"`), "true")
	page.More = truncated || cmp.Or(e.SkipToken, e.SnakeToken, e.DollarToken, e.NextLink, e.NextPageLink, e.SnakeLink, e.ODataLink) != ""
	items := slices.Concat(e.Data, e.Value)
	for i, item := range items {
		var row struct{ ID string }
		if json.Unmarshal(item, &row) != nil || row.ID == "" {
			page.Rows = append(page.Rows, fmt.Sprintf("%x", sha256.Sum256(item)))
			continue
		}
		page.Rows = append(page.Rows, strings.ToLower(row.ID))
		if resource := ParseID(page.Rows[i]); i == 0 && !page.Graph {
			page.List = resource.Subscription + "/" + resource.Type
		}
	}
	return page, items, true
}
