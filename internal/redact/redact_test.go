package redact

import (
	"strings"
	"testing"
)

func TestOnlyCredentialsAreRemoved(t *testing.T) {
	digested := "registry.example:5000/c:v1@sha256:" + strings.Repeat("0", 64)
	for location, want := range map[string]string{
		digested: digested, "docker://u:p@" + digested: "docker://" + digested, "./catalog": "./catalog",
		"https://u:p@ss@host/c?token=t": "https://host/c", "https://host/c?token=a@b": "https://(not shown)",
	} {
		if got := Location(location); got != want {
			t.Errorf("Location(%q) = %q, want %q", location, got, want)
		}
	}
	for message, want := range map[string]string{
		"pull " + digested: "pull " + digested, "pull c:v1@sha256:00": "pull c:v1@sha256:00", "ask ops@example.com": "ask ops@example.com",
		`Get "https://u:p@host/c": dial u:p@host:1`: `Get "https://host/c": dial host:1`,
	} {
		if got := Message(message); got != want {
			t.Errorf("Message(%q) = %q, want %q", message, got, want)
		}
	}
}
