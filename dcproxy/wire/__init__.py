"""What search sources share: reading and editing URLs and JSON as they travel."""
