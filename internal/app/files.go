package app

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sapwood/internal/base/config"
	"sapwood/internal/base/textfile"
	"sapwood/internal/evidence/archive"
	"sapwood/internal/evidence/input"
)

// Files finds and opens what arguments name. A folder stands for the files
// directly in it, and "-" for standard input.
type Files struct {
	Stdin io.Reader
	// Stdout describes the file that the report goes to, or is nil.
	Stdout fs.FileInfo
}

const stdinName = "standard input"

// Text is one file's text, or why there is none.
type Text struct {
	Name    string
	Content []byte
	Err     error
}

// Texts reads the arguments one at a time.
func (a Files) Texts(arguments []string) iter.Seq[Text] {
	return func(yield func(Text) bool) {
		for _, argument := range arguments {
			names, err := a.In(argument)
			if err != nil && !yield(Text{Name: argument, Err: err}) {
				return
			}
			for _, name := range names {
				if !yield(a.read(name)) {
					return
				}
			}
		}
	}
}

func (a Files) read(name string) Text {
	if name == "-" {
		text, err := textfile.Read(a.Stdin, input.MaxLoadSize)
		return Text{stdinName, text, err}
	}
	text, err := textfile.ReadFile(name, input.MaxLoadSize)
	return Text{name, text, err}
}

// folder is the entries of a folder that was named as an input.
type folder struct {
	// files are read. The others are not.
	files, subfolders, hidden, special, reports []string
	config                                      string
}

// listFolder takes an argument that is no folder for its only file.
func (a Files) listFolder(argument string) (folder, error) {
	if info, err := os.Stat(argument); argument == "-" || err != nil || !info.IsDir() {
		return folder{files: []string{argument}}, nil
	}
	entries, err := os.ReadDir(argument)
	if err != nil {
		return folder{}, textfile.WithoutPath(err)
	}
	var f folder
	for _, entry := range entries {
		name := filepath.Join(argument, entry.Name())
		switch info, err := os.Stat(name); {
		case strings.HasPrefix(entry.Name(), "."):
			f.hidden = append(f.hidden, entry.Name())
		case entry.Name() == config.DefaultFile:
			f.config = name
		case os.SameFile(info, a.Stdout) && info.Size() == 0: // the report that is being written
		case err == nil && info.Mode().IsRegular() && isReport(name):
			f.reports = append(f.reports, entry.Name())
		case err != nil || info.Mode().IsRegular():
			f.files = append(f.files, name)
		case info.IsDir():
			f.subfolders = append(f.subfolders, name)
		default:
			f.special = append(f.special, entry.Name())
		}
	}
	return f, nil
}

// In lists the files that are read for an argument.
func (a Files) In(argument string) ([]string, error) {
	f, err := a.listFolder(argument)
	if err == nil && len(f.files) == 0 {
		err = errors.New("the folder holds no files")
	}
	return f.files, err
}

// PassedOver says what the folders among the arguments hold that is not read.
// configFile is the value of --config.
func (a Files) PassedOver(arguments []string, configFile string) (notes []string) {
	given := map[string]bool{}
	for _, argument := range arguments {
		given[filepath.Clean(argument)] = true
	}
	for _, argument := range arguments {
		f, err := a.listFolder(argument)
		if err != nil || archive.IsUnpacked(argument) {
			continue
		}
		subfolders := slices.DeleteFunc(f.subfolders, func(name string) bool { return given[name] })
		if len(subfolders) > 0 {
			notes = append(notes, "Subfolders are not read unless they are named as inputs: "+strings.Join(subfolders, ", ")+".")
		}
		if names := slices.Concat(f.hidden, f.special); len(names) > 0 {
			notes = append(notes, fmt.Sprintf("Passed over in %s, as hidden or no plain file: %s.", argument, strings.Join(names, ", ")))
		}
		if len(f.reports) > 0 {
			notes = append(notes, fmt.Sprintf("Passed over in %s, as sapwood's own reports: %s.", argument, strings.Join(f.reports, ", ")))
		}
		if f.config != "" && !isOneFile(f.config, cmp.Or(configFile, config.DefaultFile)) {
			notes = append(notes, fmt.Sprintf("%s was not applied. To apply it, add --config %[1]s.", f.config))
		}
	}
	return notes
}

func isReport(name string) bool {
	file, content, err := openWhole(name)
	if err != nil {
		return false
	}
	defer file.Close()
	return Reader.IsReport(content)
}

func openWhole(name string) (*os.File, *io.SectionReader, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, nil, textfile.WithoutPath(err)
	}
	size, _ := file.Seek(0, io.SeekEnd)
	return file, io.NewSectionReader(file, 0, size), nil
}

func isOneFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// Contains reports whether an argument is the file, or a folder from which it would be read.
func (a Files) Contains(argument string, file fs.FileInfo) (found bool) {
	if !archive.IsUnpacked(argument) {
		listed, _ := a.listFolder(argument)
		return slices.ContainsFunc(listed.files, func(name string) bool {
			info, _ := os.Stat(name)
			return os.SameFile(info, file)
		})
	}
	tree := os.DirFS(argument)
	_ = fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, _ error) error { // what cannot be listed is not read either
		info, err := fs.Stat(tree, name)
		found = found || err == nil && os.SameFile(info, file)
		return nil
	})
	return found
}

// KeptAs tells what would be lost with a file.
func KeptAs(name string) (input.Kept, error) {
	if filepath.Base(name) == config.DefaultFile {
		return "a site's settings", nil
	}
	file, content, err := openWhole(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return Reader.KeptAs(content)
}
