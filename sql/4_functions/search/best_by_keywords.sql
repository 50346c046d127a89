-- The items with the best BM25 scores, best first. `p_allowed`, unless null, holds the only ones to look at.
-- The commonest terms' lists are read only if an item with none of the other terms could still be among the best
-- (MaxScore). So a word that most items hold costs little beside a rare one, and the answer is still exact.
create or replace function ledger_data.best_by_keywords(
    r ledger_data.reading, p_kind text, s ledger_data.term_statistics, p_allowed bigint[], p_limit bigint
) returns bigint[]
language plpgsql stable as $$
declare
    c_lookup_cost constant integer := 25;  -- of one item, in postings read
    v_budget bigint := 250;
    v_read integer := 0;
    v_unread_items bigint;
    v_unread_ceiling float8;
    v_item_nos bigint[];
    v_scores float8[];
    v_contenders integer;
begin
    while v_read < cardinality(s.terms) loop
        v_budget := 4 * greatest(v_budget, s.items[v_read + 1] / 2);
        select count(*) filter (where total <= v_budget), coalesce(sum(items) filter (where total > v_budget), 0),
            sum(ceiling) filter (where total > v_budget) + 1e-8
        into v_read, v_unread_items, v_unread_ceiling
        from (
            select items, ceiling, sum(items) over (order by place) as total
            from unnest(s.items, s.ceilings) with ordinality t (items, ceiling, place)
        ) running;

        select array_agg(item_no), array_agg(score) into v_item_nos, v_scores from (
            -- Rounded, so that the order of a sum breaks no tie.
            select item_no, round(sum(ledger_data.bm25(rarity, frequency, length, s.mean_length)) * 1e9) / 1e9 as score
            from (
                select s.rarities[array_position(s.terms, term collate "default")] as rarity, item_nos, frequencies, lengths
                from ledger_data.search_postings
                where tenant_id = r.tenant_id and kind = p_kind and term = any(s.terms[:v_read]) and scopes <@ r.scopes
                offset 0
            ) lists, lateral (select unnest(item_nos) as item_no, unnest(frequencies) as frequency, unnest(lengths) as length) p
            where p_allowed is null or item_no in (select unnest(p_allowed))
            group by 1
            order by 2 desc, 1
            limit p_limit + v_unread_items / c_lookup_cost
        ) ranked;
        exit when v_unread_items = 0;

        continue when cardinality(v_scores) < p_limit or v_scores is null or v_scores[p_limit] <= v_unread_ceiling;
        v_contenders := (select count(*) from unnest(v_scores) score where score + v_unread_ceiling >= v_scores[p_limit]);
        if v_contenders < p_limit + v_unread_items / c_lookup_cost then
            return array(
                select item_no from unnest(v_item_nos[:v_contenders]) item_no
                order by (select round(sum(score) * 1e9) from ledger_data.term_scores(r.tenant_id, s, item_no)) desc, 1
                limit p_limit
            );
        end if;
    end loop;
    return coalesce(v_item_nos, '{}');
end
$$;
