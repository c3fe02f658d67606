package planreport

import (
	"io"
	"math"

	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
	"sapwood/internal/plan"
	"sapwood/internal/plan/hadr"
	"sapwood/internal/report"
	"sapwood/internal/report/view"
)

type document struct {
	view.Envelope
	Title        string            `json:"title"`
	Warnings     []string          `json:"warnings,omitempty"`
	Needs        []remarkJSON      `json:"needs"`
	Hosts        []hostJSON        `json:"hosts"`
	Reasons      []remarkJSON      `json:"reasons,omitempty"`
	Alternatives []alternativeJSON `json:"alternatives,omitempty"`
	HADR         *hadrJSON         `json:"hadr,omitempty"`
	VSAN         *vsanJSON         `json:"vsan,omitempty"`
	SQL          []string          `json:"sql,omitempty"`
	// Notes hide those of the envelope, to come last.
	Notes []string `json:"notes,omitempty"`
}

type remarkJSON struct {
	About string `json:"about"`
	Text  string `json:"text"`
}

type hostJSON struct {
	report.HostDocument
	Cost *costJSON `json:"cost_per_month,omitempty"`
}

type costJSON struct {
	Currency string   `json:"currency"`
	VM       *float64 `json:"vm,omitempty"`
	Disks    *float64 `json:"disks,omitempty"`
	// Added is the sum of the items of a growth.
	Added  *float64   `json:"added,omitempty"`
	Items  []itemJSON `json:"items"`
	Prices string     `json:"prices"`
}

type itemJSON struct {
	For    string   `json:"for"`
	What   string   `json:"what"`
	Amount *float64 `json:"amount,omitempty"`
}

type alternativeJSON struct {
	Flags string   `json:"flags"`
	What  string   `json:"what"`
	Gain  string   `json:"gain"`
	More  *float64 `json:"more_per_month,omitempty"`
}

type hadrJSON struct {
	LogGiB   int64        `json:"log_gib"`
	QueueGiB int64        `json:"queue_gib"`
	Dump     float64      `json:"dump_mibps"`
	Copy     float64      `json:"copy_mibps"`
	Load     float64      `json:"load_mibps"`
	Sizing   []remarkJSON `json:"sizing"`
	Links    []linkJSON   `json:"links"`
	Losses   []lossJSON   `json:"losses"`
	SetUp    []string     `json:"set_up"`
	Patching []string     `json:"patching"`
	Three    *float64     `json:"three_nodes_per_month,omitempty"`
	Pair     *float64     `json:"asynchronous_pair_per_month,omitempty"`
}

type linkJSON struct {
	To   string `json:"to"`
	Mode string `json:"mode"`
	Why  string `json:"why"`
}

type lossJSON struct {
	Node        string   `json:"node"`
	CommitsStop int64    `json:"commits_stop_seconds"`
	Protected   int64    `json:"protected_again_seconds"`
	Steps       []string `json:"steps"`
}

func amount(price stack.Fact[units.Money]) *float64 {
	if !price.Known {
		return nil
	}
	return new(math.Round(price.Value.Amount*100) / 100)
}

func remarksJSON(remarks []plan.Remark) []remarkJSON {
	converted := []remarkJSON{}
	for _, remark := range remarks {
		converted = append(converted, remarkJSON(remark))
	}
	return converted
}

// JSON writes a plan as check writes its hosts, with the plan's own fields added.
func JSON(w io.Writer, result Result) error {
	out := document{
		Envelope: view.NewEnvelope([]view.InputError{}, nil), Title: result.Title, Warnings: result.Warnings, Needs: remarksJSON(result.Needs),
		Reasons: remarksJSON(result.Reasons), HADR: hadrToJSON(result.HADR), VSAN: vsanToJSON(result.VSAN), SQL: result.SQL, Notes: result.Notes,
	}
	for _, node := range result.Nodes {
		cost := &costJSON{
			Currency: node.Cost.Disks.Value.Currency, VM: amount(node.Cost.VM), Disks: amount(node.Cost.Disks),
			Items: []itemJSON{}, Prices: result.PriceBasis,
		}
		if result.Added {
			cost.Added = amount(node.Cost.Total())
		}
		for _, item := range node.Cost.Items {
			cost.Items = append(cost.Items, itemJSON{item.For, item.What, amount(item.Price)})
		}
		if result.PriceBasis == "" {
			cost = nil
		}
		out.Hosts = append(out.Hosts, hostJSON{report.HostJSON(node.Host), cost})
	}
	for _, other := range result.Alternatives {
		out.Alternatives = append(out.Alternatives, alternativeJSON{other.Flags, other.What, other.Gain, amount(other.More)})
	}
	return view.WriteJSON(w, out, view.Escaped)
}

func hadrToJSON(design *hadr.Design) *hadrJSON {
	if design == nil {
		return nil
	}
	out := &hadrJSON{
		LogGiB: design.Log.CeilIn(units.GiB), QueueGiB: design.Queue.CeilIn(units.GiB), Sizing: remarksJSON(design.Sizing),
		Dump: design.Dump.In(units.MiBps), Copy: design.Copy.In(units.MiBps), Load: design.Load.In(units.MiBps),
		SetUp: design.SetUp, Patching: design.Patching, Three: amount(design.Three), Pair: amount(design.Pair),
	}
	for _, mode := range design.Modes {
		out.Links = append(out.Links, linkJSON{mode.To, modeName(mode), mode.Why})
	}
	for _, loss := range design.Losses {
		out.Losses = append(out.Losses, lossJSON{loss.Node, int64(loss.CommitsStop.Seconds()), int64(loss.Protected.Seconds()), loss.Steps})
	}
	return out
}
