import { useCombobox } from 'downshift';
import { type ReactNode, type RefObject, useEffect, useRef, useState } from 'react';
import { pageOf } from '../api/assets';
import { SuggestionsDocument, type SuggestionsQuery } from '../api/generated';
import { useRead } from '../api/queries';
import { TagName } from '../labels/chips';
import { isVocabulary } from '../labels/colours';
import { go, href } from '../shell/route';
import { ArrowRight, Search } from '../ui/icons';
import { AssetName } from '../ui/marks';
import { useSettled } from '../ui/use-settled';

interface Suggestion {
  link: string;
  /** None for the last line, which leads to all results. */
  asset?: SuggestionsQuery['search']['nodes'][number]['asset'];
}

const PAUSE_MILLISECONDS = 100;

function useShortcut(): RefObject<HTMLInputElement> {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const isTyping = (event.target as Element).matches('input, select, textarea');
      if (!(event.metaKey || event.ctrlKey ? event.key === 'k' : event.key === '/' && !isTyping)) return;
      event.preventDefault();
      input.current?.focus();
    }
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  return input;
}

export function SearchBox({ onChosen }: { onChosen: () => void }): ReactNode {
  const input = useShortcut();
  const [typed, setTyped] = useState('');
  const text = typed.trim();
  const settled = useSettled(text, PAUSE_MILLISECONDS);
  const { data, error } = useRead(SuggestionsDocument, { text: settled }, { enabled: settled !== '', keep: true });
  const hits = settled === '' ? undefined : data?.search.nodes;
  const everything = { link: href('/search', { q: text }) };
  const items: Suggestion[] = text
    ? [...(hits ?? []).map(({ asset }) => ({ asset, link: pageOf(asset) })), everything]
    : [];

  function choose({ link }: Suggestion): void {
    setTyped('');
    go(link);
    onChosen();
  }

  const { isOpen, highlightedIndex, getInputProps, getMenuProps, getItemProps } = useCombobox<Suggestion>({
    items,
    inputValue: typed,
    selectedItem: null,
    itemToString: () => '',
    onSelectedItemChange: ({ selectedItem, type }) => {
      if (selectedItem && type !== useCombobox.stateChangeTypes.InputBlur) choose(selectedItem);
    },
  });
  const isShown = isOpen && items.length > 0;

  return (
    <div className="search-box" role="search">
      <Search />
      <input
        {...getInputProps({
          ref: input,
          'aria-label': 'Search',
          'aria-expanded': isShown,
          placeholder: 'Search datasets, columns and jobs',
          spellCheck: false,
          onChange: ({ currentTarget }) => setTyped(currentTarget.value),
          onKeyDown: ({ key, nativeEvent }) => {
            if (key === 'Enter' && highlightedIndex < 0 && text && !nativeEvent.isComposing) choose(everything);
            if (key === 'Escape' && !isShown) setTyped('');
          },
        })}
      />
      <kbd>/</kbd>
      <div className="suggestions" hidden={!isShown}>
        {error ? (
          <p className="quiet">{error.message}</p>
        ) : (
          hits?.length === 0 && <p className="quiet">Nothing matches.</p>
        )}
        <ul {...getMenuProps({ 'aria-label': 'Suggestions' })}>
          {items.map((item, index) => (
            <li key={item.link} {...getItemProps({ item, index, 'aria-selected': index === highlightedIndex })}>
              {item.asset ? (
                <>
                  <AssetName asset={item.asset} />
                  {item.asset.tags
                    .filter(({ name }) => !isVocabulary(name))
                    .slice(0, 2)
                    .map(({ name }) => (
                      <TagName key={name} name={name} />
                    ))}
                  <span className="quiet small clip">{item.asset.namespace}</span>
                </>
              ) : (
                <span className="asset-name">
                  <ArrowRight /> All results for “{text}”
                </span>
              )}
            </li>
          ))}
        </ul>
      </div>
    </div>
  );
}
