package catalog

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/textfile"
)

// Unread lists the entries of the user's folder that are none of the catalog's files.
func (c *Catalog) Unread() []string { return slices.Clone(c.unread) }

// survey returns the catalog's files that dir has, and the paths of its other
// entries. It refuses one that seems to be meant for a file that is missing.
func survey(dir string) (present []file, unread []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, nil, fmt.Errorf("catalog folder %s: %w", dir, textfile.WithoutPath(err))
	}
	var missing []file
	for _, f := range files {
		// A file system that ignores letter case finds the file under another spelling.
		_, err := os.Lstat(filepath.Join(dir, f.name))
		if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == f.name }); i >= 0 {
			present, entries = append(present, f), slices.Delete(entries, i, i+1)
		} else if err == nil {
			present = append(present, f)
			entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), f.name) })
		} else {
			missing = append(missing, f)
		}
	}
	for _, entry := range entries {
		// Editors and file managers leave these behind.
		if strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "~$") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		for _, f := range missing {
			if f.seemsMeantBy(path) {
				return nil, nil, fmt.Errorf("%s would not be read: save it as %s, in CSV, or take it out of the folder", path, f.name)
			}
		}
		unread = append(unread, path)
	}
	return present, unread, nil
}

// seemsMeantBy reports whether a file has nearly f's name, or a header of f's columns.
func (f file) seemsMeantBy(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	extension := strings.ToLower(filepath.Ext(path))
	if !slices.Contains([]string{"", ".csv", ".tsv", ".txt", ".xls", ".xlsx", ".ods"}, extension) {
		return false
	}
	if stemOf(filepath.Base(path)) == stemOf(f.name) && extension != ".txt" {
		return true
	}
	text, err := textfile.ReadFile(path, MaxFileSize)
	if err != nil {
		return false
	}
	names := lists.Map(findHeader(strings.ReplaceAll(string(text), "\r", "\n"), f.columns).cells, columnName)
	return slices.Contains(names, f.columns.key) && slices.ContainsFunc(names, func(name string) bool {
		return name != f.columns.key && name != "note" && name != "source" && name != "sku" && slices.Contains(f.columns.names(), name)
	})
}

// stemOf reduces "VM_Sizes (1).csv" to "vmsize".
func stemOf(name string) string {
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	letters := strings.FieldsFunc(stem, func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.TrimSuffix(strings.Join(letters, ""), "s")
}
