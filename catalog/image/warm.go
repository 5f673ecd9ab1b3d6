package image

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/blobs"
	"github.com/bulkhead/bulkhead/internal/turn"
)

// load builds the content's snapshot from the journal of an earlier run, or else
// parses the content and leaves a journal for the next.
func (s *Source) load(ctx context.Context, c content) (snapshot *catalog.Snapshot, err error) {
	inline := &rereader{source: s, key: c.key}
	newBuilder := func() *catalog.Builder {
		return &catalog.Builder{Limits: s.Limits, Manifests: inline.manifests, FetchTimeout: blobs.RereadTimeout}
	}
	disk, key := s.journals(c)
	if journal := disk.get(key); journal != nil {
		err := turn.Do(ctx, func() (err error) {
			snapshot, err = blobs.Replay(ctx, journal, newBuilder())
			return err
		})
		if err == nil {
			return snapshot, nil
		}
	}
	folder, err := s.archive(c)
	if err != nil {
		return nil, err
	}
	var journal []byte
	err = turn.Do(ctx, func() (err error) {
		if files := folder.catalog(s.Limits); disk.enabled() {
			snapshot, journal, err = files.Record(ctx, newBuilder())
		} else {
			snapshot, err = files.Load(ctx, newBuilder())
		}
		return err
	})
	if err == nil {
		disk.put(key, journal)
	}
	return snapshot, err
}

// journals returns where the content's journal is kept: under a key that also stands
// for all the limits, and for the program that reads and writes it.
func (s *Source) journals(c content) (diskCache, contentKey) {
	disk := s.disk()
	if !disk.enabled() {
		return disk, contentKey{}
	}
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "journal %x %#v %q\n", c.key, s.Limits.WithDefaults(), s.program) // a hash accepts everything
	if describeProgram(hash) != nil {
		return diskCache{}, contentKey{}
	}
	return disk, contentKey(hash.Sum(nil))
}

// describeProgram writes what tells this program's code from any other: the versions
// of its modules, and the start of its executable. There the linker puts the build
// ID, which also differs between builds of edited code that have the same versions.
func describeProgram(w io.Writer) error {
	const headBytes = 64 << 10
	if info, ok := debug.ReadBuildInfo(); ok {
		_, _ = io.WriteString(w, info.String())
	}
	path, err := os.Executable()
	if err != nil {
		return err
	}
	executable, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = executable.Close() }()
	_, err = io.CopyN(w, executable, headBytes)
	return err
}
