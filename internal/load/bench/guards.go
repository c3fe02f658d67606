package bench

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"

	"sapwood/internal/base/units"
)

// Check applies every guard, and changes nothing. Run does so itself.
func (p *Plan) Check() error {
	if runtime.GOOS != "linux" {
		return errNotLinux
	}
	if p.target() == "" {
		return errors.New("name a directory on the volume to measure, or a file with --read-file")
	}
	if err := p.checkLive(); err != nil {
		return err
	}
	// The file system may give each initial write other blocks, and a layer
	// below it does not learn that the old ones are free.
	var written units.Bytes
	for _, job := range p.Jobs {
		if job.Initial {
			written += p.Size
		}
	}
	for _, at := range p.places { // they may share a pool
		written += at.size
	}
	// File systems that look alike count as one.
	needs := map[fileSystem]units.Bytes{}
	for _, at := range p.places {
		space, err := statFileSystem(at.dir)
		switch {
		case err != nil:
			return err
		case space.inMemory:
			return fmt.Errorf("%s lies in memory, not on a disk: bench would measure the memory, and take it from the database", at.dir)
		case p.ReadFile != "":
			return nil
		}
		alike := fileSystem{kind: space.kind, size: space.size}
		needs[alike] += at.size
		if err := cmp.Or(space.checkRoom(at.dir, needs[alike]), checkLayers(p.model.Host, at.volume, written)); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) checkLive() error {
	if p.AllowLive {
		return nil
	}
	return p.vendors.checkIdle(os.DirFS("/proc"))
}

// liveCheckEvery spaces the walks through /proc, in seconds, so that they take
// no processor from a job of the usual length.
const liveCheckEvery = 30

// stillSafe repeats the guards whose answer can change during a job.
func (s *session) stillSafe(second int) error {
	if second%liveCheckEvery == 0 {
		if err := s.checkLive(); err != nil {
			return err
		}
	}
	if s.ReadFile != "" {
		return nil
	}
	for _, at := range s.places {
		space, err := statFileSystem(at.dir)
		if err != nil {
			return err
		}
		if space.available < space.reserve()/2 {
			return fmt.Errorf("stopped to free the scratch file, since %s has only %s left", at.dir, space.available)
		}
	}
	return nil
}
