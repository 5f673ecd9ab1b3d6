package manifest

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/folder"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// Folder is a tree of manifests among other files, such as a GitOps repository or a must-gather.
type Folder struct {
	FS fs.FS
	// Name is put before the paths of its files in messages.
	Name string
	// Skip, if set, says which files to leave out, given their paths in FS.
	Skip func(path string) bool
}

// ReadFolder reads the .yaml, .yml and .json files that are not hidden, in lexical
// order. Unlike Read, it passes over files about other things, whatever is wrong with
// them, and only notes what is templated or a kustomize patch: see [Objects.InputFindings].
func (r *Reader) ReadFolder(ctx context.Context, f Folder) error {
	files, err := f.list(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	// Kustomizations come first, since they say which other files are patches.
	files = slices.Concat(
		slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !isKustomization(name) }),
		slices.DeleteFunc(files, isKustomization))
	patches, passedOver := map[string]bool{}, 0
	for _, name := range files {
		before := r.seen()
		if isKustomization(name) {
			for _, patch := range r.readKustomization(ctx, f, name) {
				patches[patch] = true
			}
		} else if err := r.readFile(ctx, f, name, patches[name]); err != nil {
			return fmt.Errorf("%s: %w", f.show(name), err)
		}
		if r.seen() == before {
			passedOver++
		}
	}
	if passedOver > 0 {
		r.report(finding.PassedOver, place{file: f.Name}, fmt.Sprintf("passed over %d of %d files, which are about other things", passedOver, len(files)),
			"to see why one is passed over, check it by itself")
	}
	return nil
}

func (f Folder) show(name string) string { return path.Join(f.Name, name) }

func (f Folder) list(ctx context.Context) ([]string, error) {
	if f.FS == nil {
		return nil, errors.New("no file system is given")
	}
	var files []string
	err := folder.Walk(ctx, f.FS, ".", func(name string, entry fs.DirEntry) error {
		hidden := name != "." && strings.HasPrefix(path.Base(name), ".")
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir() || f.Skip != nil && f.Skip(name):
			return nil
		}
		files = append(files, name)
		return nil
	})
	return files, err
}

// operatorWords are those of which every file about operators has one.
var operatorWords = []string{v1alpha1.GroupName + "/v1", v1alpha1.GroupName + "/v2", "kind: " + operatorPolicyKind, "sourceNamespace:", store.ExtensionGroup + "/v1"}

// readableWords are those of which every file with an object that is read, or a near miss, has one.
var readableWords = slices.Concat(operatorWords, kindNames(), []string{operatorPolicyKind, clusterVersionKind, `"sourceNamespace"`})

func (r *Reader) readFile(ctx context.Context, f Folder, name string, patch bool) error {
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))) {
		return nil
	}
	// Searching is a hundred times as fast as parsing, and most of a must-gather has none of the words.
	if readable, err := f.mentions(ctx, name, readableWords); !readable {
		return err
	}
	at := place{file: f.show(name)}
	var unread error
	if !patch {
		unread = f.withFile(name, func(in io.Reader) error { return r.read(ctx, in, origin{file: at.file, inFolder: true}) })
		if _, cut := errors.AsType[document.ReadError](unread); unread == nil || cut {
			return unread
		}
	}
	matters, err := f.mentions(ctx, name, operatorWords)
	switch {
	case !matters:
		return err
	case patch:
		r.report(finding.NotRead, at, "it is not checked: it is a kustomize patch", nextKustomize)
	case errors.Is(unread, document.ErrTemplate):
		r.report(finding.NotRead, at, "it is about operators, but is not checked: it is templated", nextRender)
	default:
		return unread
	}
	return nil
}

// withFile takes a link to nothing, or to what is no file, for an empty file.
func (f Folder) withFile(name string, read func(io.Reader) error) error {
	info, err := fs.Stat(f.FS, name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil
	}
	file, err := f.FS.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return read(file)
}

// mentions reports whether the file has any of the words.
func (f Folder) mentions(ctx context.Context, name string, words []string) (found bool, err error) {
	const window, longestWord = 64 << 10, 64
	err = f.withFile(name, func(in io.Reader) error {
		buffered := bufio.NewReaderSize(document.Text(in), window)
		for ctx.Err() == nil {
			text, err := buffered.Peek(window)
			found = mentionsAny(text, words)
			if found || errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
			_, _ = buffered.Discard(window - longestWord) // peeked, so it cannot fail
		}
		return ctx.Err()
	})
	return found, err
}

func mentionsAny(text []byte, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}
