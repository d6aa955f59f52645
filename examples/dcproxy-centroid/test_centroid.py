from dcproxy_centroid import Centroid

from dcproxy.testing import ClassifierContract


class TestCentroid(ClassifierContract):
    plugin = Centroid
