package report

import (
	"sapwood/internal/base/units"
	"sapwood/internal/judge/check"
	"sapwood/internal/judge/rules"
	"sapwood/internal/report/view"
)

type savingJSON struct {
	Kind     rules.SavingKind `json:"kind"`
	Text     string           `json:"text"`
	PerMonth float64          `json:"per_month"`
	Currency string           `json:"currency"`
	Outage   string           `json:"outage"`
	Blockers []string         `json:"blockers"`
	Unseen   []string         `json:"unseen,omitempty"`
	// Cheaper is true if runbook --cheaper takes it.
	Cheaper bool `json:"cheaper"`
}

func savingsToJSON(savings []rules.Saving) []savingJSON {
	return view.Each(savings, func(s rules.Saving) savingJSON {
		return savingJSON{s.Kind, s.Text, view.Rounded(s.PerMonth.Amount, 2), s.PerMonth.Currency, s.Outage.String(), blockersOf(s), s.Unseen, s.Takeable()}
	})
}

type billJSON struct {
	Currency string  `json:"currency"`
	Today    float64 `json:"today"`
	Target   float64 `json:"target"`
	Saving   float64 `json:"saving"`
}

func billToJSON(host Host) *billJSON {
	today := host.Share()
	if !today.Known {
		return nil
	}
	saved, _ := host.Saved()
	return &billJSON{today.Value.Currency, view.Rounded(today.Value.Amount, 2), view.Rounded(today.Value.Amount-saved.Amount, 2), view.Rounded(saved.Amount, 2)}
}

// sumsJSON has no sums if they are in several currencies.
type sumsJSON struct {
	All        *float64         `json:"saving_per_month,omitempty"`
	Clear      *float64         `json:"saving_without_blockers_per_month,omitempty"`
	Currency   string           `json:"saving_currency,omitempty"`
	Basis      string           `json:"saving_basis,omitempty"`
	Unattached []unattachedJSON `json:"unattached_disks"`
}

type unattachedJSON struct {
	Name     string   `json:"name"`
	ID       string   `json:"id,omitempty"`
	Type     string   `json:"type,omitempty"`
	SizeGiB  int64    `json:"size_gib,omitempty"`
	PerMonth *float64 `json:"per_month,omitempty"`
	Task     string   `json:"task"`
}

func sumsToJSON(result check.Result) sumsJSON {
	out := sumsJSON{Unattached: []unattachedJSON{}}
	if sums := sumSavings(result); len(sums.All) <= 1 {
		all, free := append(sums.All, units.Money{})[0], append(sums.Clear, units.Money{})[0]
		out.All, out.Clear, out.Currency = new(view.Rounded(all.Amount, 2)), new(view.Rounded(free.Amount, 2)), all.Currency
	}
	if out.All == nil || *out.All > 0 {
		out.Basis = savingsBasis(result)
	}
	for _, disk := range result.Unattached {
		shown := unattachedJSON{disk.Name, disk.ID, disk.Type, disk.Size.CeilIn(units.GiB), nil, taskOn(disk)}
		if disk.Price.Known {
			shown.PerMonth = new(view.Rounded(disk.Price.Value.Amount, 2))
		}
		out.Unattached = append(out.Unattached, shown)
	}
	return out
}
