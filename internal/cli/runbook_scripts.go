package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sapwood/internal/base/textfile"
	"sapwood/internal/report/emit"
	"sapwood/internal/report/runbookreport"
	"sapwood/internal/report/view/term"
)

// isFolder reports whether an output that may be a folder is one: by what is there, or else by its name.
func (o *output) isFolder() bool {
	if o.mayBeFolder == nil || !o.mayBeFolder() || o.toStdout() {
		return false
	}
	if info, err := os.Stat(o.file); err == nil {
		return info.IsDir()
	}
	ending := strings.ToLower(filepath.Ext(o.file))
	return ending != ".sh" && ending != ".ps1"
}

// emitScripts writes the scripts into a folder, or else one that unpacks them.
func (a *session) emitScripts(out output, result runbookreport.Result, powerShell bool) error {
	scripts, advice, err := runbookreport.Scripts(result, powerShell)
	if err != nil {
		return err
	}
	if out.isFolder() {
		err = a.writeScripts(out.file, scripts)
	} else {
		err = a.writeBundle(out, scripts, powerShell)
	}
	if err != nil {
		return err
	}
	for _, line := range append(advice, result.Notes...) {
		fmt.Fprintln(a.stderr, term.Clean(line))
	}
	return nil
}

func (a *session) writeBundle(out output, scripts []emit.Script, powerShell bool) error {
	bundle, err := emit.Bundle(scripts, powerShell)
	if err != nil {
		return err
	}
	if out.wouldReplace() && !isStream(out.file, a.stdout) {
		return spareScript(out.file, bundle)
	}
	return a.writeText(out, bundle)
}

// writeScripts writes none unless all have room.
func (a *session) writeScripts(dir string, scripts []emit.Script) error {
	for _, script := range scripts {
		if err := spareScript(filepath.Join(dir, script.Name), script.Text); err != nil {
			return err
		}
	}
	if len(scripts) == 0 {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("%s: %w", dir, textfile.WithoutPath(err))
	}
	for _, script := range scripts {
		if err := a.writeText(output{file: filepath.Join(dir, script.Name)}, script.Text); err != nil {
			return err
		}
	}
	return nil
}

func (a *session) writeText(out output, text string) error {
	return a.write(out, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// spareScript refuses to replace a file by other text. It may be the only way back from a change that is half made.
func spareScript(name, text string) error {
	info, err := os.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, textfile.WithoutPath(err))
	}
	if info.Mode().IsRegular() && info.Size() == int64(len(text)) {
		if held, _ := os.ReadFile(name); string(held) == text {
			return nil
		}
	}
	return fmt.Errorf("%s exists, and no script replaces a file: name another place, or remove it first", name)
}
