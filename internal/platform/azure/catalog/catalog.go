// Package catalog holds Azure's published VM and disk limits and list prices,
// with the user's own rows laid over them. A zero figure is unknown.
package catalog

import (
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/textfile"
	"sapwood/internal/base/units"
)

// Date is the date of the embedded limits. PriceBasis dates the prices.
const Date = "2026-09-15"

// MaxFileSize bounds each of the user's files.
const MaxFileSize = 8 * units.MiB

// Catalog answers questions about VM sizes, disk tiers and prices. It never
// changes once loaded, so goroutines may share it.
type Catalog struct {
	vms     []VMSize
	vmIndex map[string]int // by vmKey
	tiers   []Tier         // ascending by size
	prices  priceList
	unread  []string
}

//go:embed data/vm-sizes.csv data/disks.csv data/prices.csv data/regions.csv
var data embed.FS

// file is one of the catalog's tables. The embedded copy and the user's take
// the same way in: the first is laid over nothing, the second over the first.
type file struct {
	name    string
	columns layout
	layOver func(*Catalog, *sheet) error
}

// Prices come last, because they name sizes and tiers.
var files = []file{
	{"vm-sizes.csv", vmLayout, (*Catalog).layVMs},
	{"disks.csv", tierLayout, (*Catalog).layTiers},
	{"prices.csv", priceLayout, (*Catalog).layPrices},
}

// read lays text over c. published is nil for the embedded text.
func (f file) read(c *Catalog, text []byte, published *Catalog) error {
	s, err := parseSheet(string(text), f.columns)
	if err != nil {
		return err
	}
	s.own, s.published = published != nil, published
	return f.layOver(c, s)
}

var embedded = sync.OnceValue(parseEmbedded)

func parseEmbedded() *Catalog {
	c := &Catalog{vmIndex: map[string]int{}, prices: priceList{currency: listCurrency, byKey: map[priceKey]price{}}}
	for _, f := range files {
		text, err := data.ReadFile("data/" + f.name)
		if err == nil {
			err = f.read(c, text, nil)
		}
		if err != nil {
			panic(fmt.Sprintf("embedded %s: %v", f.name, err)) // a broken build, which every test shows
		}
	}
	return c
}

// Embedded returns the figures built into the program.
func Embedded() *Catalog { return embedded() }

// Load returns Embedded with the vm-sizes.csv, disks.csv and prices.csv of dir
// laid over it. An empty dir gives Embedded itself.
func Load(dir string) (*Catalog, error) {
	if dir == "" {
		return Embedded(), nil
	}
	info, err := os.Stat(dir)
	if err != nil {
		return nil, fmt.Errorf("catalog folder %s: %w", dir, textfile.WithoutPath(err))
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("catalog %s is a file: name the folder that holds %s", dir, FileNames())
	}
	present, unread, err := survey(dir)
	if err != nil {
		return nil, err
	}
	if len(present) == 0 {
		return nil, fmt.Errorf("catalog folder %s holds none of %s", dir, FileNames())
	}
	c := Embedded().clone()
	c.unread = unread
	for _, f := range present {
		path := filepath.Join(dir, f.name)
		text, err := textfile.ReadFile(path, MaxFileSize)
		if err == nil {
			err = f.read(c, text, Embedded())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return c, nil
}

func (c *Catalog) clone() *Catalog {
	prices := c.prices
	prices.byKey = maps.Clone(prices.byKey)
	return &Catalog{slices.Clone(c.vms), maps.Clone(c.vmIndex), slices.Clone(c.tiers), prices, c.unread}
}

// FileNames lists the files that Load reads.
func FileNames() string {
	return strings.Join(lists.Map(files, func(f file) string { return f.name }), ", ")
}
