package files

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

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
			return nil, fmt.Errorf("--exclude %q is not a pattern such as 'charts/' or '*.tmpl.yaml'", glob)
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
