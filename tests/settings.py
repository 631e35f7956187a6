"""The product's settings, with a scratch home and no database or broker of the user's."""

import atexit
import os
import shutil
import tempfile

os.environ["FABRICOPS_HOME"] = tempfile.mkdtemp(prefix="fabricops-tests-")
atexit.register(shutil.rmtree, os.environ["FABRICOPS_HOME"], ignore_errors=True)
for name in ("DATABASE_URL", "CELERY_BROKER_URL", "REDIS_URL"):
    os.environ.pop(name, None)
# The matrices are small, and idle BLAS threads spin on the cores that other workers need.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")

from fabricops.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Static files are looked up when asked for, and not listed for every test client.
WHITENOISE_AUTOREFRESH = True
MIDDLEWARE = ["tests.markup.collapsing_middleware", *MIDDLEWARE]  # noqa: F405
