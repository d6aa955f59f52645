"""Distils the multilingual table that benchmarks/encoders.py measures: each piece through the network alone.

pip install torch 'model2vec[distill]'      in an environment of its own
python benchmarks/distil.py FOLDER
"""

import argparse

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    folder = parser.parse_args().folder

    from model2vec.distill import distill

    distill(TEACHER, device="cpu").save_pretrained(folder)
