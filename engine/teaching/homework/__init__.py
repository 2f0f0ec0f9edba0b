"""Homework: each student's own variant of a lesson's questions, and the grading of their answers.

Every question is drawn apart from the others, so that its picture and figures answer no other.
A draw depends only on the lesson, the seed and its number. Which draws a student gets depends only
on those and on who the student is, so the rest of the class makes no difference.
"""
