package manifest

const (
	clusterVersionGroup = "config.openshift.io"
	clusterVersionKind  = "ClusterVersion"
)

// readClusterVersion keeps the version that the cluster runs, or is upgrading to. A manifest has none.
func (s *Set) readClusterVersion(d *decoder, from origin) {
	if from.wrapper != "" {
		return
	}
	var status struct {
		Desired struct {
			Version string `json:"version"`
		} `json:"desired"`
	}
	decodeMember(d, "status", &status)
	switch {
	case status.Desired.Version != "":
		s.met++
		s.openShiftVersion = status.Desired.Version
	case d.fault != nil && !hasPlaceholder(d.doc.JSON):
		s.reject(d, s.metadata(d, false, from), from)
	}
}
