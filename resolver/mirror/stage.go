package mirror

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// stage is a hidden folder in which whole folders are prepared, and from which
// they are renamed into place.
type stage struct {
	dir, temp string
	created   []string // folders that did not exist, parents first
	folders   []string // relative to dir
}

func newStage(dir string) (*stage, error) {
	s := &stage{dir: filepath.Clean(dir)}
	err := s.create(s.dir)
	if err == nil {
		s.temp, err = os.MkdirTemp(s.dir, ".bulkhead-")
	}
	if err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

// create is os.MkdirAll, but remembers what to take back.
func (s *stage) create(dir string) error {
	var missing []string
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(at); errors.Is(err, fs.ErrNotExist) {
			missing = slices.Insert(missing, 0, at)
		}
	}
	s.created = append(s.created, missing...)
	return os.MkdirAll(dir, 0o777)
}

// remove deletes the stage, and the folders made for it that are still empty.
func (s *stage) remove() {
	_ = os.RemoveAll(s.temp)
	for _, dir := range slices.Backward(s.created) {
		_ = os.Remove(dir)
	}
}

func (s *stage) fresh(folder string) string { return filepath.Join(s.temp, "new", folder) }

// add puts files in a subfolder, which may be "", of a staged folder.
func (s *stage) add(folder, subfolder string, files map[string][]byte) error {
	root := filepath.Join(s.fresh(folder), subfolder)
	if _, err := os.Lstat(root); err == nil {
		return errors.New("it has two contents, and no version to tell their folders apart")
	}
	if !slices.Contains(s.folders, folder) {
		s.folders = append(s.folders, folder)
	}
	if err := os.MkdirAll(root, 0o777); err != nil {
		return err
	}
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666)); err != nil {
			return err
		}
	}
	return nil
}

// commit puts every staged folder in place, or none.
func (s *stage) commit() error {
	var renames []rename
	for i, folder := range s.folders {
		target := filepath.Join(s.dir, folder)
		if err := errors.Join(sign(s.fresh(folder)), s.create(filepath.Dir(target))); err != nil {
			return err
		}
		if _, err := os.Lstat(target); !errors.Is(err, fs.ErrNotExist) {
			if err := checkReplaceable(target); err != nil {
				return err
			}
			renames = append(renames, rename{target, filepath.Join(s.temp, fmt.Sprint("old", i))})
		}
		renames = append(renames, rename{s.fresh(folder), target})
	}
	for i, r := range renames {
		if err := os.Rename(r.from, r.to); err != nil {
			for _, done := range slices.Backward(renames[:i]) {
				err = errors.Join(err, os.Rename(done.to, done.from))
			}
			return err
		}
	}
	return nil
}

type rename struct{ from, to string }

// signatureFile is the one file in a catalog that opm does not take for content.
const signatureFile = ".indexignore"

// signature sums up all that is in a folder, but the signature file.
func signature(folder string) ([]byte, error) {
	sum, fsys := sha256.New(), os.DirFS(folder)
	err := fs.WalkDir(fsys, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == signatureFile {
			return err
		}
		var content []byte
		if entry.Type().IsRegular() {
			content, err = fs.ReadFile(fsys, path)
		}
		_, _ = fmt.Fprintf(sum, "%q %s %x\n", path, entry.Type(), sha256.Sum256(content))
		return err
	})
	const format = "# Written by bulkhead, which replaces this folder only while it has this checksum:\n# %x\n"
	return fmt.Appendf(nil, format, sum.Sum(nil)), err
}

func sign(folder string) error {
	content, err := signature(folder)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, signatureFile), content, 0o666)
}

// checkReplaceable fails unless the path is an empty folder, or a signed one that nobody has changed.
func checkReplaceable(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return fmt.Errorf("%s exists, and is not a folder: move it, or write elsewhere", path)
	}
	entries, err := os.ReadDir(path)
	if err != nil || len(entries) == 0 {
		return err
	}
	signed, err := os.ReadFile(filepath.Join(path, signatureFile))
	if err == nil {
		present, err := signature(path)
		if err != nil || bytes.Equal(signed, present) {
			return err
		}
	}
	return fmt.Errorf("%s holds files that bulkhead did not write, or that have been changed since: move it, or write elsewhere", path)
}
