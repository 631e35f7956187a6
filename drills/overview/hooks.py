from drills.overview.services.preloading import preload_fabrics

PRELOADERS = [preload_fabrics]
