"""Classifiers."""

from dcproxy.contracts.method import Classifier
from dcproxy.hookspecs import hookimpl
from dcproxy_plugins.classifiers.linear.classifier import Linear
from dcproxy_plugins.classifiers.naive_bayes import DiscriminativeNaiveBayes, NaiveBayes
from dcproxy_plugins.classifiers.svm import Svm


@hookimpl
def dcproxy_classifiers() -> list[type[Classifier]]:
    return [Linear, NaiveBayes, DiscriminativeNaiveBayes, Svm]
