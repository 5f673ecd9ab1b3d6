package imageset

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
)

// Source is a catalog that a configuration may name.
type Source struct {
	catalog.View
	// Image is where it comes from, or where oc-mirror puts it. It may be unknown.
	Image string
	// Version is the minor version of OpenShift that it is for, such as "4.18". It may be unknown.
	Version string
}

func (s Source) is(view catalog.View) bool { return s.ID == view.ID && s.Snapshot == view.Snapshot }

// Bind gives the file's catalogs their content. Each is the source with its image, or with the image that oc-mirror
// makes of it; failing that, one whose name resembles the image's, or the only one. Versions choose among tags.
func (c *Config) Bind(sources ...Source) {
	var distinct []Source
	for _, s := range sources {
		if !slices.ContainsFunc(distinct, func(other Source) bool { return other.is(s.View) }) {
			distinct = append(distinct, s)
		}
	}
	best := map[*operator]match{}
	for _, o := range c.operators {
		o.sources = nil
	}
	for _, s := range distinct {
		switch o, m := c.bestMatch(s, distinct); {
		case o == nil || m < best[o] && m < sameTarget:
		case m > best[o] && best[o] < sameTarget:
			o.sources, best[o] = []Source{s}, m
		case m >= sameTarget || s.Snapshot == o.sources[0].Snapshot:
			o.sources = append(o.sources, s)
		}
	}
}

// match ranks the evidence that a source is an operator's catalog.
type match int

const (
	noMatch match = iota
	onlyOne
	onlyOneOfVersion
	likeName
	likeNameOfVersion
	sameTarget
	sameImage
)

// bestMatch returns no operator if several fit equally on mere likeness.
func (c *Config) bestMatch(s Source, all []Source) (best *operator, rank match) {
	for _, o := range c.operators {
		switch m := o.match(s, all); {
		case m > rank:
			best, rank = o, m
		case m == rank && m < sameTarget:
			best = nil
		}
	}
	return best, rank
}

func (o *operator) match(s Source, all []Source) match {
	own, target, other := parseImage(o.image), o.target(), parseImage(s.Image)
	switch {
	case own == other:
		return sameImage
	case s.Image != "" && target.base() == other.base() && target.tag == other.tag:
		return sameTarget
	case !s.Usable():
		return noMatch
	}
	var m match
	switch {
	case other.base() == own.base() && (own.tag == "" || other.tag == ""),
		s.Image == "" && strings.Contains(s.ID.Name, strings.TrimSuffix(own.base(), "-index")):
		m = likeName
	case !slices.ContainsFunc(all, func(t Source) bool { return t.Usable() && t.ID != s.ID && t.Snapshot != s.Snapshot }):
		m = onlyOne
	default:
		return noMatch
	}
	version, versioned := strings.CutPrefix(own.tag, "v4.")
	switch {
	case versioned && "4."+version == s.Version:
		return m + 1
	case versioned && slices.ContainsFunc(all, func(t Source) bool { return t.ID == s.ID && t.Version != s.Version }):
		return noMatch
	}
	return m
}

// ImageOf returns the image under which the file names a source's catalog, or "" if it does not.
func (c *Config) ImageOf(view catalog.View) string {
	if o := c.operatorOf(view); o != nil {
		return o.image
	}
	return ""
}

func (c *Config) operatorOf(view catalog.View) *operator {
	for _, o := range c.operators {
		if slices.ContainsFunc(o.sources, func(s Source) bool { return s.is(view) }) {
			return o
		}
	}
	return nil
}

// source returns the content that an operator is judged on. Operators of one image share it.
func (c *Config) source(o *operator) (Source, bool) {
	for _, other := range slices.Concat([]*operator{o}, c.operators) {
		if i := slices.IndexFunc(other.sources, Source.Usable); i >= 0 && other.image == o.image {
			return other.sources[i], true
		}
	}
	return Source{}, false
}

// Images returns those of the file's catalogs, as written.
func (c *Config) Images() (images []string) {
	for _, o := range c.operators {
		images = append(images, o.image)
	}
	return images
}

type imageName struct{ repository, tag, digest string }

// parseImage takes oc-mirror's oci:// paths too, which are no references.
func parseImage(image string) (n imageName) {
	n.repository, n.digest, _ = strings.Cut(strings.TrimPrefix(image, "docker://"), "@")
	if i := strings.LastIndexByte(n.repository, ':'); i > strings.LastIndexByte(n.repository, '/') {
		n.repository, n.tag = n.repository[:i], n.repository[i+1:]
	}
	return n
}

func (n imageName) base() string { return path.Base(n.repository) }

func (n imageName) String() string {
	return strings.TrimSuffix(strings.TrimSuffix(n.repository+":"+n.tag, ":")+"@"+n.digest, "@")
}

// target is the name under which oc-mirror publishes the catalog, but for the registry.
func (o *operator) target() imageName {
	n := parseImage(o.image)
	if o.targetTag != "" {
		n.tag, n.digest = o.targetTag, ""
	}
	n.repository = cmp.Or(o.targetCatalog, n.repository)
	return n
}

// Upstream returns the image from which the file mirrors a catalog, given the catalog's name and any image that
// a cluster has for it, or "". It needs no content, so it tells a reader what to fetch.
func (c *Config) Upstream(id catalog.ID, image, version string) string {
	s := Source{View: catalog.View{ID: id, Snapshot: new(catalog.Snapshot)}, Image: image, Version: version}
	if o, m := c.bestMatch(s, []Source{s}); o != nil && m >= likeName {
		return o.image
	}
	return ""
}
