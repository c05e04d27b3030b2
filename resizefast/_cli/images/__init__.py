"""An image file's bytes in, the resized file's bytes out. Its values keep their meaning, or it is refused.

convert                 the route: read, resize, fit to the target's format, write
modes, colour           what a filter and a format need of the pixels; what the colours mean
jpeg, png, tiff, ...    each format's reader and writer, with all that Pillow does not tell or keep
pillow                  what those share
picture                 the data that pass between them
"""
