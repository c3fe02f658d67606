package ase

import (
	"sapwood/internal/base/units"
	"sapwood/internal/judge/rules"
	"sapwood/internal/model/stack"
)

var storageNeeds = rules.Needs{
	Uses: map[stack.Use]rules.Need{
		stack.Data:  {FixedSize: true, Stripe: rules.StripeRange{Least: 64 * units.KiB, Most: 256 * units.KiB, Best: 128 * units.KiB, Outside: rules.Warn}},
		stack.Log:   {FixedSize: true, Stripe: rules.StripeRange{Least: 4 * units.KiB, Most: 128 * units.KiB, Best: 32 * units.KiB, Outside: rules.Warn}},
		stack.Queue: {FixedSize: true}, stack.System: {FixedSize: true}, stack.Temp: {FixedSize: true},
	},
	WantsLVM: true,
	Names:    conventionalNames,
}
