//! An Oblivious HTTP gateway to a cloud model: it knows masked text, and not who asked.
