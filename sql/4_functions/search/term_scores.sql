-- What each of a query's terms that an item holds adds to its score.
create or replace function ledger_data.term_scores(p_tenant text, s ledger_data.term_statistics, p_item_no bigint)
returns table (term text, score float8)
language sql stable as $$
    select term, ledger_data.bm25(rarity, (terms -> term)::float8, length, s.mean_length)
    from (
        select length, terms, unnest(s.terms) as term, unnest(s.rarities) as rarity
        from (
            select length, terms || '{}' as terms from ledger_data.search_items  -- unpacked once, not for each term
            where tenant_id = p_tenant and item_no = p_item_no offset 0
        ) item
    ) paired
    where terms ? term
$$;
