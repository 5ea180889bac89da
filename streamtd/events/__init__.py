"""Records in, validated event columns out. One file per platform."""
