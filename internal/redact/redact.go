// Package redact keeps credentials out of what is printed.
package redact

import (
	"regexp"
	"strconv"
	"strings"
)

// Quote quotes an argument, unless it may be a location with credentials.
func Quote(argument string) string {
	if strings.ContainsAny(argument, "@?") {
		return "(not shown)"
	}
	return strconv.Quote(argument)
}

// userInfo matches what precedes a host in some text, or else the name before an image's digest.
var userInfo = regexp.MustCompile(`(://|^|[\s"'(=])[^\s"'/@]*:[^\s"'/@]*@(sha\d+:)?`)

// Message removes "user:password@" from the locations in a message that others wrote.
func Message(message string) string {
	if !strings.Contains(message, "@") {
		return message
	}
	return userInfo.ReplaceAllStringFunc(message, func(match string) string {
		if !strings.HasSuffix(match, "@") {
			return match
		}
		return userInfo.ReplaceAllString(match, "$1")
	})
}

// imageDigest is the one use of "@" in a location that is no credential.
var imageDigest = regexp.MustCompile(`@sha\d+:[0-9a-f]{32,}$`)

// Location returns a location, address or image reference without its
// user, password and query.
func Location(location string) string {
	scheme, rest, isURL := strings.Cut(location, "://")
	if isURL {
		scheme += "://"
	} else {
		scheme, rest = "", location
	}
	digest := imageDigest.FindString(rest)
	rest = strings.TrimSuffix(rest, digest)
	at, query := strings.LastIndex(rest, "@"), strings.Index(rest, "?")
	if query >= 0 && query < at {
		return scheme + "(not shown)" // either character may be part of the secret
	}
	rest, _, _ = strings.Cut(rest[at+1:], "?")
	return scheme + rest + digest
}
