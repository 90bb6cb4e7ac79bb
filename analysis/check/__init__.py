"""What is broken on a site, and where: its links, fragments and embedded files."""
