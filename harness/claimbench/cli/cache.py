"""`claimbench cache`."""

from claimbench.support.terminal import say


def list_cache() -> None:
    """Show what is stored here, and which data sets are downloaded."""
    from claimbench.running.downloads import cache_folder
    from claimbench.running.store import DEFAULT_FOLDER, Store

    stored = Store(DEFAULT_FOLDER).contents()
    places = {DEFAULT_FOLDER / part: files for part, files in stored.items()}
    places |= {file: [file] for file in sorted(cache_folder().glob("*")) if file.is_file()}
    for place, files in places.items():
        megabytes = sum(file.stat().st_size for file in files) / 1e6
        say(f"{len(files):>7,} files {megabytes:>9,.1f} MB  {place}")


def clear() -> None:
    """Delete the stored runs, stages and checkpoints. Downloads and reports stay."""
    from claimbench.running.store import DEFAULT_FOLDER, Store

    Store(DEFAULT_FOLDER).clear()
    say(f"Cleared {DEFAULT_FOLDER}")
