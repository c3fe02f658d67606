package oracle

import (
	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/fix"
	"sapwood/internal/model/stack"
)

const hostAgent = fix.HostAgent("ora")

var storageNeeds = rules.Needs{
	Uses: map[stack.Use]rules.Need{
		stack.Data: {Spreads: true, Stripe: rules.StripeRange{Least: 64 * units.KiB, Most: 4 * units.MiB, Best: 256 * units.KiB, Outside: rules.Info}},
		stack.Log:  {FixedSize: true, Stripe: rules.StripeRange{Least: 32 * units.KiB, Most: units.MiB, Best: 128 * units.KiB, Outside: rules.Info}},
	},
	FileSystems: map[string]rules.Status{"ext4": rules.Pass, "ocfs2": rules.Pass, "acfs": rules.Pass},
	Mirrors:     mirrorsRedo,
}
