//! Where things go: checking given positions, and drawing those that are missing or do not fit.

use std::cell::RefCell;
use std::collections::BTreeSet;

use posse_common::geometry::{Cell, Point};
use posse_common::grid::Grid;
use posse_common::random::{Seed, Stream};
use posse_common::spec::{Invalid, Params, parse};
use posse_world_core::GuardSetup;
use serde_json::Value;

/// A route that is drawn afresh stays within about this many cells' walk of its first waypoint.
const ROUTE_RADIUS: f32 = 24.0;

pub(crate) struct Placer<'a> {
    pub(crate) grid: &'a Grid,
    seed: Seed,
    /// The scenario's positions were meant for another map, so one that does not fit is no error.
    foreign_map: bool,
    /// Those that were drawn on that other map, and so fit it wherever they are.
    drawn: &'a [Point],
    /// One connected area. Everything that is drawn lands in it.
    area: Vec<Cell>,
    /// The owners of the given positions that did not fit.
    moved: RefCell<BTreeSet<String>>,
}

impl<'a> Placer<'a> {
    /// The area is the one around `anchor`, or else the largest. `foreign` is what is drawn on the map, if that is
    /// not the scenario's own.
    pub(crate) fn new(
        grid: &'a Grid,
        seed: Seed,
        foreign: Option<&'a [Point]>,
        anchor: Option<Point>,
    ) -> Self {
        let sectors = grid.sectors();
        let area = match anchor.and_then(|anchor| grid.sector_at(anchor.cell())) {
            Some(sector) => sectors.area_cells(sectors[sector].area),
            None => sectors.largest_area(),
        };
        Self {
            grid,
            seed,
            foreign_map: foreign.is_some(),
            drawn: foreign.unwrap_or_default(),
            area,
            moved: RefCell::default(),
        }
    }

    /// Says whose positions were drawn afresh, if anybody's were.
    pub(crate) fn describe_moved(&self) -> Option<String> {
        let owners = self.moved.take();
        let owners: Vec<&str> = owners.iter().map(String::as_str).collect();
        (!owners.is_empty()).then(|| {
            format!(
                "the positions of these, which do not fit and are drawn from the seed instead: {}",
                owners.join(", ")
            )
        })
    }

    pub(crate) fn area(&self) -> &[Cell] {
        &self.area
    }

    /// The given position if it fits, or one drawn from the stream named after `owner`.
    pub(crate) fn place(&self, given: Option<Point>, owner: &str) -> Result<Point, Invalid> {
        match given {
            Some(point) if self.fits(point) => Ok(point),
            Some(point) if !self.foreign_map => self.grid.check_walkable(point).map(|()| point),
            _ => {
                self.moved.borrow_mut().extend(given.map(|_| owner.to_owned()));
                Ok(self.draw(&mut self.stream("spawn", owner)).centre())
            }
        }
    }

    /// As [`Placer::place`], but one that does not fit goes where `guards` will pass. On a large map they would
    /// otherwise never meet whoever comes for it.
    pub(crate) fn place_guarded(
        &self,
        given: Point,
        owner: &str,
        guards: &[GuardSetup],
    ) -> Result<Point, Invalid> {
        let layers = guards.iter().flat_map(|guard| &guard.kit.layers);
        let routes =
            layers.filter_map(|layer| parse::<Vec<Point>>(layer.behavior.params.get("route")?.clone()).ok());
        let waypoints: Vec<Point> =
            routes.flatten().filter(|point| self.grid.connects(self.area[0], point.cell())).collect();
        match self.stream("spawn", owner).choose(&waypoints) {
            Some(&waypoint) if self.foreign_map && !self.fits(given) => {
                self.moved.borrow_mut().insert(owner.to_owned());
                Ok(waypoint)
            }
            _ => self.place(Some(given), owner),
        }
    }

    pub(crate) fn heading(&self, owner: &str) -> f32 {
        (self.stream("heading", owner).uniform() * 360.0).floor()
    }

    /// On a foreign map, replaces a layer's post or route unless all of it fits, and so for each layer of a group.
    pub(crate) fn refit(&self, layer: &mut Params, owner: &str) {
        for (key, value) in layer.iter_mut().filter(|_| self.foreign_map) {
            match (key.as_str(), value) {
                ("route", route) => self.refit_route(route, owner),
                ("at", post) => {
                    if let Ok(point) = parse(post.clone())
                        .and_then(|given| self.place(Some(given), &format!("post/{owner}")))
                    {
                        *post = serde_json::json!(point);
                    }
                }
                ("layers", Value::Array(members)) => {
                    for (index, member) in members.iter_mut().filter_map(Value::as_object_mut).enumerate() {
                        self.refit(member, &format!("{owner}/{index}"));
                    }
                }
                _ => {}
            }
        }
    }

    fn refit_route(&self, route: &mut Value, owner: &str) {
        let Ok(points) = parse::<Vec<Point>>(route.clone()) else { return };
        if points.iter().all(|&point| self.fits(point)) {
            return;
        }
        self.moved.borrow_mut().insert(format!("route/{owner}"));
        let (mut stream, sectors) = (self.stream("route", owner), self.grid.sectors());
        let start: Vec<_> = self.grid.sector_at(self.draw(&mut stream)).into_iter().collect();
        let near = sectors.nearest_first(&start).take_while(|&(_, distance)| distance <= ROUTE_RADIUS);
        let cells: Vec<Cell> = near.flat_map(|(sector, _)| sectors.cells(sector)).copied().collect();
        let redrawn: Vec<Point> = points.iter().map(|_| cells[stream.below(cells.len())].centre()).collect();
        *route = serde_json::json!(redrawn);
    }

    fn fits(&self, point: Point) -> bool {
        if self.foreign_map {
            self.grid.connects(self.area[0], point.cell()) || self.drawn.contains(&point)
        } else {
            self.grid.is_walkable(point.cell())
        }
    }

    fn draw(&self, stream: &mut Stream) -> Cell {
        self.area[stream.below(self.area.len())]
    }

    fn stream(&self, purpose: &str, owner: &str) -> Stream {
        self.seed.stream(&format!("{purpose}/{owner}"))
    }
}
