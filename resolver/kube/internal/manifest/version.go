package manifest

const (
	clusterVersionGroup = "config.openshift.io"
	clusterVersionKind  = "ClusterVersion"
)

// readClusterVersion keeps the version that the cluster runs, or is upgrading to. A manifest has none.
func (r *Reader) readClusterVersion(d *decoder, from origin) {
	if version := d.members["status"].Child("desired", "version").Scalar(); version != "" && from.wrapper == "" {
		r.met++
		r.OpenShiftVersion = string(version)
	}
}
