package trains

import (
	"fmt"
	"slices"
)

const (
	firstMinor = 15 // of OpenShift 4, which ships Kubernetes 1.28
	patches    = 3  // in each series
	window     = 3  // series in each catalog
)

type generator func(n int) int

// chance is false when the source gives 0, so that a shrunken world is a plain one.
func (g generator) chance(percent int) bool { return g(100) >= 100-percent }

// operator has the series 1.0, 1.1 and so on. Version v's catalog holds a window of them, from 1.v.
type operator struct {
	name    string
	series  []series
	rolling bool // it has the channel "stable", with all the series of the window
	eager   bool // it has the unstable channel "candidate", whose one bundle can be reached from any
}

type series struct {
	reach      int  // how many earlier series its skipRange covers
	leaps      bool // its last patch's skipRange covers its own earlier ones
	skips      bool // its last patch skips the one before
	properties []object
}

type object map[string]any

func property(kind string, value any) object { return object{"type": kind, "value": value} }

func api(name string) object { return object{"group": "example.test", "version": "v1", "kind": name} }

func (g generator) operator(name string, versions int, earlier []operator) operator {
	o := operator{name: name, rolling: g.chance(40), eager: g.chance(30)}
	var needed string
	if len(earlier) > 0 && g.chance(70) {
		needed = earlier[g(len(earlier))].name
	}
	for minor := range versions + window - 1 {
		s := series{reach: 1 + g(2), leaps: g.chance(70), skips: g.chance(25), properties: []object{property("olm.gvk", api(name))}}
		if g.chance(25) {
			s.properties = append(s.properties, property("olm.maxOpenShiftVersion", fmt.Sprint("4.", firstMinor+minor-g(3))))
		}
		if g.chance(10) {
			s.properties = append(s.properties, property("olm.csv.metadata", object{"minKubeVersion": fmt.Sprintf("1.%d.5", firstMinor+13+minor-1)}))
		}
		if g.chance(4) {
			s.properties = append(s.properties, property(brokenProperty, object{}))
		}
		switch {
		case needed == "" || g.chance(20):
		case g.chance(20):
			s.properties = append(s.properties, property("olm.gvk.required", api(needed)))
		default:
			versions := fmt.Sprintf(">=1.%d.0 <1.%d.0", max(0, minor-g(3)), minor+1+g(3))
			s.properties = append(s.properties, property("olm.package.required", object{"packageName": needed, "versionRange": versions}))
		}
		o.series = append(o.series, s)
	}
	return o
}

func (o operator) bundleName(minor, patch int) string {
	return fmt.Sprintf("%s.v1.%d.%d", o.name, minor, patch)
}

// objects returns the operator's part of a version's catalog.
func (g generator) objects(o operator, version int) (objects []object) {
	if version > 0 && g.chance(3) {
		return nil
	}
	var channels []string
	var all, notices []object
	for minor := version; minor < version+window-g(2); minor++ {
		name, entries := fmt.Sprint("v1.", minor), o.entries(minor)
		channels = append(channels, name)
		objects = append(objects, object{"schema": "olm.channel", "package": o.name, "name": name, "entries": entries})
		if all = append(all, o.entries(minor)...); minor > version {
			all[len(all)-patches]["replaces"] = o.bundleName(minor-1, patches-1)
		}
		for patch := range patches {
			objects = append(objects, o.bundle(minor, patch))
		}
		if g.chance(15) {
			notices = append(notices,
				object{"reference": object{"schema": "olm.channel", "name": name}, "message": "Move on."},
				object{"reference": object{"schema": "olm.bundle", "name": o.bundleName(minor, 0)}, "message": "Upgrade."})
		}
	}
	if o.rolling {
		channels = append(channels, "stable")
		objects = append(objects, object{"schema": "olm.channel", "package": o.name, "name": "stable", "entries": all})
	}
	if o.eager {
		minor := version + len(all)/patches - 1
		entry := object{"name": o.bundleName(minor, patches-1), "skipRange": fmt.Sprintf(">=1.0.0 <1.%d.%d", minor, patches-1)}
		objects = append(objects, object{"schema": "olm.channel", "package": o.name, "name": "candidate", "entries": []object{entry}})
	}
	if notices != nil {
		objects = append(objects, object{"schema": "olm.deprecations", "package": o.name, "entries": notices})
	}
	icon := object{"mediatype": "image/svg+xml", "base64data": "PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciLz4="}
	return append(objects, object{"schema": "olm.package", "name": o.name, "defaultChannel": channels[g(len(channels))], "icon": icon})
}

func (o operator) entries(minor int) (entries []object) {
	s := o.series[minor]
	for patch := range patches {
		entry := object{"name": o.bundleName(minor, patch)}
		if patch > 0 {
			entry["replaces"] = o.bundleName(minor, patch-1)
		}
		if last := patch == patches-1; last && s.skips {
			entry["replaces"], entry["skips"] = o.bundleName(minor, patch-2), []string{o.bundleName(minor, patch-1)}
		}
		if patch == 0 || patch == patches-1 && s.leaps {
			entry["skipRange"] = fmt.Sprintf(">=1.%d.0 <1.%d.%d", max(0, minor-s.reach), minor, patch)
		}
		entries = append(entries, entry)
	}
	return entries
}

func (o operator) bundle(minor, patch int) object {
	version := fmt.Sprintf("1.%d.%d", minor, patch)
	return object{
		"schema": "olm.bundle", "package": o.name, "name": o.bundleName(minor, patch),
		"image":      "registry.example/" + o.name + "-bundle:" + version,
		"properties": slices.Concat([]object{property("olm.package", object{"packageName": o.name, "version": version})}, o.series[minor].properties),
		"relatedImages": []object{
			{"name": "manager", "image": "registry.example/" + o.name + ":" + version},
			{"name": "proxy", "image": "registry.example/proxy:1"},
		},
	}
}
