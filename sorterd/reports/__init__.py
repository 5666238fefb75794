"""What sorterd tells about itself."""
