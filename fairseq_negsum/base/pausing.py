def pause() -> None:
    pass
