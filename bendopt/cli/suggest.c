#include "cli/suggest.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_NAME = 48, SHORTEST_PART = 3 };

static bool same_letter(char left, char right) {
  return tolower((unsigned char)left) == tolower((unsigned char)right);
}

// Insertions, deletions, changes and swaps of neighbours.
static int edit_distance(const char* word, int rows, const char* other, int columns) {
  int cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
  for (int i = 0; i <= rows; i++) {
    for (int j = 0; j <= columns; j++) {
      int best = i + j;
      if (i && j) {
        best = cost[i - 1][j - 1] + !same_letter(word[i - 1], other[j - 1]);
        best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
      }
      if (i > 1 && j > 1 && word[i - 1] == other[j - 2] && word[i - 2] == other[j - 1])
        best = MIN(best, cost[i - 2][j - 2] + 1);
      cost[i][j] = best;
    }
  }
  return cost[rows][columns];
}

// Lower is closer; INT_MAX is too far. A typo comes before a word that is only part of a name.
static int remoteness(const char* word, const char* candidate) {
  word += strspn(word, "-");
  candidate += strspn(candidate, "-");
  int length = (int)strnlen(word, LONGEST_NAME + 1), other_length = (int)strlen(candidate);
  if (length > LONGEST_NAME || other_length > LONGEST_NAME) return INT_MAX;
  int distance = edit_distance(word, length, candidate, other_length);
  if (3 * distance <= MAX(length, other_length)) return distance;
  bool is_part = strcasestr(candidate, word) || strcasestr(word, candidate);
  return is_part && MIN(length, other_length) >= SHORTEST_PART ? LONGEST_NAME + distance : INT_MAX;
}

const char* suggest_nearest(const char* word, Strings candidates) {
  const char* nearest = NULL;
  int best = INT_MAX;
  FOR_EACH(candidate, candidates) {
    int score = remoteness(word, candidate);
    if (score < best) nearest = candidate;
    best = MIN(best, score);
  }
  return nearest;
}

const char* suggest_unknown(const char* kind, const char* word, Strings candidates,
                            const char* advice) {
  const char* nearest = suggest_nearest(word, candidates);
  return string_format("unknown %s '%s'; %s", kind, word,
                       nearest ? string_format("did you mean '%s'?", nearest) : advice);
}
