package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/resolver/kube"
)

// inputFlags say which files hold the cluster's objects.
type inputFlags struct {
	files   []string
	exclude []string
}

func (f *inputFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.files, "filename", "f", nil, "read objects from `PATH`: a file, a folder of .yaml, .yml and .json files, or - (repeatable)")
	cmd.Flags().StringArrayVar(&f.exclude, "exclude", nil, "skip the files and folders that match `GLOB`, as in a .gitignore (repeatable)")
}

// read adds the files' objects. It returns a note for each --exclude that matched nothing.
func (f *inputFlags) read(ctx context.Context, objects *kube.Objects, stdin io.Reader) (notes []string, err error) {
	excluded, err := parseExclusions(f.exclude)
	if err != nil {
		return nil, err
	}
	for _, name := range f.files {
		if err := readPath(ctx, objects, name, stdin, excluded); err != nil {
			return nil, err
		}
	}
	for _, e := range excluded {
		if !e.used {
			notes = append(notes, fmt.Sprintf("--exclude %q matches no file", e.glob))
		}
	}
	return notes, nil
}

func readPath(ctx context.Context, objects *kube.Objects, name string, stdin io.Reader, excluded exclusions) error {
	if name == "-" {
		return objects.Read(ctx, "standard input", stdin)
	}
	if strings.Contains(name, "://") {
		return errors.New("-f takes a file, a folder or -, not a URL")
	}
	info, err := os.Stat(name)
	if err == nil && info.IsDir() {
		skip := func(inside string) bool { return excluded.match(inside, filepath.Join(name, inside)) }
		return objects.ReadFolder(ctx, kube.Folder{FS: os.DirFS(name), Name: name, Skip: skip})
	}
	if excluded.match(name) {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return objects.Read(ctx, name, file)
}

type exclusions []*exclusion

type exclusion struct {
	glob    string
	pattern gitignore.Pattern
	used    bool
}

func parseExclusions(globs []string) (exclusions, error) {
	var all exclusions
	for _, glob := range globs {
		if _, err := path.Match(glob, ""); err != nil || glob == "" {
			return nil, usagef("--exclude %q is not a pattern such as 'charts/' or '*.tmpl.yaml'", glob)
		}
		all = append(all, &exclusion{glob: glob, pattern: gitignore.ParsePattern(strings.TrimPrefix(glob, "./"), nil)})
	}
	return all, nil
}

// match reports whether the last pattern to match any of a file's names excludes it.
func (all exclusions) match(names ...string) (excluded bool) {
	for _, e := range all {
		for _, name := range names {
			segments := strings.Split(strings.TrimPrefix(filepath.ToSlash(filepath.Clean(name)), "/"), "/")
			if result := e.pattern.Match(segments, false); result != gitignore.NoMatch {
				excluded, e.used = result == gitignore.Exclude, true
			}
		}
	}
	return excluded
}
