"""Rebuilding the weights that ship: python -m training --data PATH"""
