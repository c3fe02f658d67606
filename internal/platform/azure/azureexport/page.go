package azureexport

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"sapwood/internal/base/lists"
)

// Page is one answer of a service that may give a list in several.
type Page struct {
	// Graph is true of Resource Graph, and false of a list of the REST API.
	Graph bool
	// Kinds tell lists apart: the types of the rows, each with its subscription in the REST API.
	Kinds []string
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
	for _, item := range items {
		var row struct{ ID, Type string }
		if json.Unmarshal(item, &row) != nil || row.ID == "" {
			page.Rows = append(page.Rows, fmt.Sprintf("%x", sha256.Sum256(item)))
		} else {
			page.Rows = append(page.Rows, strings.ToLower(row.ID))
		}
		resource := ParseID(row.ID)
		kind := cmp.Or(resource.Type, row.Type)
		if kind == "" {
			kind = columnsOf(item)
		} else if !page.Graph {
			kind = resource.Subscription + "/" + kind
		}
		if kind = strings.ToLower(kind); len(page.Kinds) < maxKinds {
			page.Kinds = lists.AppendNew(page.Kinds, kind)
		}
	}
	return page, items, true
}

const maxKinds = 100

// columnsOf stands for the type of a row whose query has dropped it.
func columnsOf(item json.RawMessage) string {
	var row map[string]json.RawMessage
	_ = json.Unmarshal(item, &row) // what is no object has no columns
	return strings.Join(slices.Sorted(maps.Keys(row)), ",")
}
