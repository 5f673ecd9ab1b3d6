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

// checkApart fails if the target is in one of the inputs, or holds one. Links are followed.
func checkApart(target string, inputs []string) error {
	for _, input := range inputs {
		switch {
		case within(input, target):
			return fmt.Errorf("writing %s would replace the input %s: write elsewhere", target, input)
		case within(target, input):
			return fmt.Errorf("%s is inside the input %s, and would be read as part of it: write elsewhere", target, input)
		}
	}
	return nil
}

// within reports whether a path, which need not exist, is an existing one or lies under it.
func within(inner, outer string) bool {
	outerInfo, err := os.Stat(outer)
	if err != nil {
		return false
	}
	at, _ := filepath.Abs(inner)
	for {
		if resolved, err := filepath.EvalSymlinks(at); err == nil {
			at = resolved
		}
		if info, err := os.Stat(at); err == nil && os.SameFile(info, outerInfo) {
			return true
		}
		if at == filepath.Dir(at) {
			return false
		}
		at = filepath.Dir(at)
	}
}

// A folder's new content is put beside it under a hidden name, and its old content is moved to
// another. The names are fixed, so that the next run can clear up after one that was killed.
func newPath(target string) string { return hiddenPath(target, ".bulkhead-new") }
func oldPath(target string) string { return hiddenPath(target, ".bulkhead-old") }

func hiddenPath(target, suffix string) string {
	return filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+suffix)
}

// recoverFolder puts back a folder that was moved aside and not replaced, and removes the hidden ones.
func recoverFolder(target string) error {
	if !exists(target) && exists(oldPath(target)) {
		if err := os.Rename(oldPath(target), target); err != nil {
			return err
		}
	}
	return errors.Join(os.RemoveAll(newPath(target)), os.RemoveAll(oldPath(target)))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// commit puts every folder in place, or none.
func commit(folders []*folder) (err error) {
	var created []string // the folders' parents that did not exist, deepest first
	var renames []rename
	defer func() {
		for _, f := range folders {
			err = errors.Join(err, recoverFolder(f.path))
		}
		for _, dir := range created {
			_ = os.Remove(dir) // It fails, as it should, unless the folder is empty.
		}
	}()
	for _, f := range folders {
		var missing []string
		for at := filepath.Dir(f.path); !exists(at) && at != filepath.Dir(at); at = filepath.Dir(at) {
			missing = append(missing, at)
		}
		created = append(missing, created...)
		if err := writeFolder(newPath(f.path), f.files); err != nil {
			return err
		}
		if exists(f.path) {
			renames = append(renames, rename{f.path, oldPath(f.path)})
		}
		renames = append(renames, rename{newPath(f.path), f.path})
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

func writeFolder(root string, files map[string][]byte) error {
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666)); err != nil {
			return err
		}
	}
	return sign(root)
}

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

// checkReplaceable fails unless the path is absent, an empty folder, or a signed one that
// nobody has changed. It reports whether it is the last of these.
func checkReplaceable(path string) (occupied bool, err error) {
	if !exists(path) {
		return false, nil
	}
	info, err := os.Lstat(path)
	if err != nil {
		return false, err
	}
	if !info.IsDir() {
		return false, fmt.Errorf("%s exists, and is not a folder: move it, or write elsewhere", path)
	}
	entries, err := os.ReadDir(path)
	if err != nil || len(entries) == 0 {
		return false, err
	}
	signed, err := os.ReadFile(filepath.Join(path, signatureFile))
	if err == nil {
		present, err := signature(path)
		if err != nil || bytes.Equal(signed, present) {
			return true, err
		}
	}
	return false, fmt.Errorf("%s holds files that bulkhead did not write, or that have been changed since: move it, or write elsewhere", path)
}
