channel: stable
